package main

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/courierd/courierd/internal/lists"
)

// Hiding a shorter word would spoil more messages than it protects.
const shortestSecret = 4

// secretShapes find, in their first group, what may be secret in a value, whichever flag it was given to.
var secretShapes = []*regexp.Regexp{
	// The password of a URL or a DSN, with whatever punctuation it has.
	regexp.MustCompile(`(?s)^(?:\w+:/+)?[^:]*:(.*)@`),
	// A token in place of a URL's user.
	regexp.MustCompile(`^\w+://([^:/]+)@`),
	// name:password, which is not host:port or a path on Windows.
	regexp.MustCompile(`(?s)^[\w.-]+:((?:[^/\\\d]|\d+[^\d,:/]).*)$`),
	// A URL's query, and the path of a chat robot's URL.
	regexp.MustCompile(`(?s)\?[^=]*=(.*)$`),
	regexp.MustCompile(`(?s)/(?:services|hook)/(.*)$`),
	// DingTalk's signing secrets, webhooks' secrets, API keys and tokens.
	regexp.MustCompile(`^(SEC\w{8,}|whsec_\S+|ck_\S+|eyJ\S+)$`),
}

// dsnAddress matches what follows the password in a well-formed DSN. Its group is the options.
var dsnAddress = regexp.MustCompile(`@(?:tcp|unix)\([^()@]*\)/[\w-]*(\?[^@]*)?$`)

// secretNames matches the flags and variables whose whole value is secret.
var secretNames = regexp.MustCompile(`(?i)secret|token|password`)

// privateKey matches a PEM key that was given in place of its file's name, however a message has quoted it.
var privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*-----|$)`)

var wordPattern = regexp.MustCompile(`[\pL\pN]+`)

// secrets hides what a command was given that may be secret. Libraries quote a value that they cannot
// use, often only the piece at which they stopped, so it hides each word of a secret as well as the whole.
type secrets struct {
	whole []string
	words map[string]bool
}

// findSecrets looks through a command's arguments, and the variables that are for courierd.
func findSecrets(args, environment []string) secrets {
	s := secrets{words: make(map[string]bool)}
	previous := ""
	for _, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined || !strings.HasPrefix(name, "--") {
			name, value = previous, arg
		}
		s.add(name, value)
		previous = ""
		if strings.HasPrefix(arg, "--") && !joined {
			previous = arg
		}
	}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "COURIERD_") || strings.HasPrefix(name, "AWS_") {
			s.add(name, value)
		}
	}
	return s
}

func (s *secrets) add(name, value string) {
	var found []string
	if secretNames.MatchString(name) {
		found = append(found, value)
	}
	// A DSN's host, port and database would pass for the end of its password, and messages need those words.
	value = dsnAddress.ReplaceAllString(value, "@$1")
	for _, shape := range secretShapes {
		if match := shape.FindStringSubmatch(value); match != nil {
			found = append(found, match[1])
		}
	}
	for _, secret := range found {
		words := wordPattern.FindAllString(secret, -1)
		if len(words) > 1 && len(secret) >= shortestSecret {
			s.whole = append(s.whole, secret)
		}
		for _, word := range words {
			s.words[strings.ToLower(word)] = len(word) >= shortestSecret
		}
	}
}

func (s secrets) hide(text string) string {
	text = privateKey.ReplaceAllString(text, "…")
	for _, secret := range s.whole {
		text = strings.ReplaceAll(text, secret, "…")
	}
	return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
		if s.words[strings.ToLower(word)] {
			return "…"
		}
		return word
	})
}

// quotingKeys name the log's fields that may quote a flag. The rest hold IDs and addresses, which must stay whole.
var quotingKeys = []string{"error", "why", "file", "database", "node"}

// secretHidingHandler hides secrets in those fields.
type secretHidingHandler struct {
	slog.Handler
	secrets secrets
}

func (h secretHidingHandler) Handle(ctx context.Context, record slog.Record) error {
	hidden := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for field := range record.Attrs {
		hidden.AddAttrs(h.hideIn(field))
	}
	return h.Handler.Handle(ctx, hidden)
}

func (h secretHidingHandler) WithAttrs(fields []slog.Attr) slog.Handler {
	return secretHidingHandler{h.Handler.WithAttrs(lists.Map(fields, h.hideIn)), h.secrets}
}

func (h secretHidingHandler) WithGroup(name string) slog.Handler {
	return secretHidingHandler{h.Handler.WithGroup(name), h.secrets}
}

func (h secretHidingHandler) hideIn(field slog.Attr) slog.Attr {
	if !slices.Contains(quotingKeys, field.Key) {
		return field
	}
	return slog.String(field.Key, h.secrets.hide(field.Value.String()))
}
