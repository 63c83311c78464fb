package day

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Excel reads, and some tools write, a first line that names the separator.
var separatorLine = regexp.MustCompile(`^(?i)sep=.\r?\n`)

// readTable calls each for every row of a file with a header. It takes the file as
// spreadsheets save it: with commas, semicolons or tabs, and with
// columns in any order and letter case.
func readTable(path string, columns []string, each func(*row)) error {
	text, err := ReadText(path)
	if err != nil {
		return err
	}
	// A blank line in its place keeps the line numbers.
	text = separatorLine.ReplaceAllString(text, "\n")
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separatorOf(text), -1
	reader.TrimLeadingSpace = reader.Comma != '\t'
	var r *row
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && r == nil:
			return fmt.Errorf("%s is empty; it needs a header with %s", path, strings.Join(columns, ", "))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case blank(cells):
			continue
		case r == nil:
			r, err = newRow(cells, columns)
		default:
			if err = r.load(cells); err == nil {
				each(r)
				err = r.err
			}
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("%s, line %d: %w", path, line, err)
		}
	}
}

// ReadText reads a file in UTF-8, UTF-16 or Windows-1252, with any line ending.
func ReadText(path string) (string, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	fallback := textunicode.UTF8.NewDecoder()
	switch {
	case bytes.IndexByte(raw, 0) == 1:
		fallback = textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM).NewDecoder()
	case !utf8.Valid(raw):
		fallback = charmap.Windows1252.NewDecoder()
	}
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(fallback), raw)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), nil
}

func separatorOf(text string) rune {
	header, _, _ := strings.Cut(strings.TrimLeft(text, " \n"), "\n")
	return slices.MaxFunc([]rune{',', ';', '\t', '|'}, func(a, b rune) int {
		return strings.Count(header, string(a)) - strings.Count(header, string(b))
	})
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// columnKey makes "Pick Up Lat" and "pickup_lat" the same column.
func columnKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
