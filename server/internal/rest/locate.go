package rest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/status"
)

type bodyKey struct{}

// protojson gives only a position, and varies its spaces on purpose.
var positionedError = regexp.MustCompile(`^proto:.*?\(line (\d+):(\d+)\):\s*(.*)$`)

// nameField turns the gateway's own refusal of a request into one like the API's.
func nameField(message string, body []byte) *status.Status {
	parts := positionedError.FindStringSubmatch(message)
	if parts == nil {
		return invalid("", "%s", message)
	}
	line, _ := strconv.Atoi(parts[1])
	column, _ := strconv.Atoi(parts[2])
	hint := strings.NewReplacer(
		"google.protobuf.Timestamp value", `time, which should read "2026-01-31T12:00:00+08:00":`,
		"google.protobuf.Duration value", `duration, which should be seconds such as "90s":`,
	)
	return invalid(pathAt(body, offsetOf(body, line, column)), "%s", hint.Replace(parts[3]))
}

// offsetOf counts lines and characters from 1.
func offsetOf(body []byte, line, column int) int {
	for offset, r := range string(body) {
		switch {
		case line == 1 && column == 1:
			return offset
		case line == 1:
			column--
		case r == '\n':
			line--
		}
	}
	return len(body)
}

// pathAt returns the dotted path of the key or value that starts at an offset in valid JSON.
func pathAt(body []byte, offset int) string {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var visit func(path string) (string, bool)
	visit = func(path string) (string, bool) {
		token, err := decoder.Token()
		if err != nil || decoder.InputOffset() > int64(offset) {
			return path, true
		}
		if _, opens := token.(json.Delim); !opens {
			return "", false
		}
		for index := 0; decoder.More(); index++ {
			inner := fmt.Sprintf("%s[%d]", path, index)
			if token == json.Delim('{') {
				key, _ := decoder.Token()
				inner = fmt.Sprintf("%s.%.100v", path, key)
			}
			if found, done := visit(inner); done {
				return found, true
			}
		}
		_, err = decoder.Token()
		return path, err != nil
	}
	path, _ := visit("")
	return strings.TrimPrefix(path, ".")
}
