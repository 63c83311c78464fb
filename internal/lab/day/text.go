package day

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads a file in UTF-8, UTF-16, GBK or Windows-1252, with any line ending.
func ReadText(path string) (string, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encodingOf(raw).NewDecoder()), raw)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), nil
}

// Accented Latin letters, read as GBK, give lone Chinese characters or none.
var chineseWord = regexp.MustCompile(`\p{Han}\p{Han}`)

// encodingOf is for a file with no byte-order mark.
func encodingOf(raw []byte) encoding.Encoding {
	// In UTF-16 a line break has a zero byte on one side, and no other encoding has any.
	switch {
	case bytes.Contains(raw, []byte("\x00\n")) && bytes.Index(raw, []byte("\x00\n"))%2 == 0, bytes.HasPrefix(raw, []byte{0}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.IndexByte(raw, 0) > 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf8.Valid(raw):
		return unicode.UTF8
	}
	if text, _ := simplifiedchinese.GB18030.NewDecoder().Bytes(raw); chineseWord.Match(text) && !bytes.ContainsRune(text, utf8.RuneError) {
		return simplifiedchinese.GB18030
	}
	return charmap.Windows1252
}
