package settings

import (
	"fmt"
	"strings"
	"time"
)

// Duration is written as protobuf's JSON writes one: seconds, such as "1.5s".
type Duration struct{ time.Duration }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) {
	text := fmt.Sprintf("%d.%09d", d.Abs()/time.Second, d.Abs()%time.Second)
	if d.Duration < 0 {
		text = "-" + text
	}
	return []byte(strings.TrimSuffix(strings.TrimRight(text, "0"), ".") + "s"), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf(`%.40q is not a usable duration, such as "30s"`, text)
	}
	d.Duration = parsed
	return nil
}
