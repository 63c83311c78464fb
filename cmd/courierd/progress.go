package main

import (
	"fmt"
	"os"
	"strings"
)

const barWidth = 30

// progressBar redraws itself on a terminal, and in a log grows along one line.
type progressBar struct {
	name     string
	drawn    int
	terminal bool
}

func newProgressBar(name string) *progressBar {
	info, err := os.Stderr.Stat()
	bar := &progressBar{name: name, terminal: err == nil && info.Mode()&os.ModeCharDevice != 0}
	fmt.Fprintf(os.Stderr, "%s [", name)
	return bar
}

func (b *progressBar) show(done, total int) {
	filled := barWidth * done / total
	if filled == b.drawn {
		return
	}
	if b.terminal {
		fmt.Fprintf(os.Stderr, "\r%s [%-*s] %d%%", b.name, barWidth, strings.Repeat("=", filled), 100*done/total)
	} else {
		fmt.Fprint(os.Stderr, strings.Repeat("=", filled-b.drawn))
	}
	b.drawn = filled
}

func (b *progressBar) finish() {
	if !b.terminal {
		fmt.Fprint(os.Stderr, "]")
	}
	fmt.Fprintln(os.Stderr)
}
