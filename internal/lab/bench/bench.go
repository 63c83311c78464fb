//go:build unix

// Package bench measures courierd as its own process, and checks its answers. Each part has
// a server and a database of its own, which it removes, also when it fails.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/token"
)

// Size says how large and how long the measurements are.
type Size struct {
	// Couriers are stored, and Connections of them have one each.
	Couriers, Connections int
	// Window is the length of one measurement.
	Window time.Duration
	// Memory is read on so many streams, after they have been held this long.
	MemoryStreams int
	MemoryAfter   time.Duration
	// MemoryBeside reads it while positions are measured, to save time.
	MemoryBeside bool
	// Soak and OldOrders are 0 to leave those parts out.
	Soak      time.Duration
	OldOrders int
}

// The sizes of the command.
var (
	Full = Size{
		Couriers:      50_000,
		Connections:   10_000,
		Window:        30 * time.Second,
		MemoryStreams: 10_000,
		MemoryAfter:   75 * time.Second,
		Soak:          10 * time.Minute,
		OldOrders:     5_000_000,
	}
	Quick = Size{
		Couriers:      50_000,
		Connections:   10_000,
		Window:        4 * time.Second,
		MemoryStreams: 2_500,
		MemoryAfter:   75 * time.Second,
		MemoryBeside:  true,
	}
)

// Config says what to measure.
type Config struct {
	Size
	MySQL, Redis, Tile38 string
	// Only, if set, names the parts to run.
	Only               []string
	Courierd, Profiles string
	// Against, if set, is an earlier courierd to compare with.
	Against  string
	Progress io.Writer
}

type bench struct {
	Config
	dir   string
	key   token.Key
	admin string

	mu      sync.Mutex
	figures Figures
	// unclear names the figures that are left out, because too little happened to tell.
	unclear []string
}

// Run measures. A wrong answer is an error.
func Run(ctx context.Context, config Config) (figures Figures, err error) {
	b := &bench{Config: config, figures: make(Figures)}
	if b.dir, err = os.MkdirTemp("", "courierd-bench-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := b.prepare(ctx); err != nil {
		return nil, err
	}
	for _, part := range []struct {
		name     string
		possible bool
		run      func(context.Context) error
	}{
		{"positions", true, b.positions},
		{"memory", !b.MemoryBeside || !b.wants("positions"), b.memory},
		{"orders", true, b.orders},
		{"against", b.Against != "", b.against},
		{"reconnect", true, b.reconnect},
		{"soak", b.Soak > 0, b.soak},
		{"history", b.OldOrders > 0 && b.MySQL != "", b.history},
	} {
		if !part.possible || !b.wants(part.name) {
			continue
		}
		b.say("%s", part.name)
		if err := cmp.Or(part.run(ctx), ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %w", part.name, cmp.Or(ctx.Err(), err))
		}
	}
	if len(b.figures) == 0 {
		return nil, errors.New("nothing was measured: --quick has no soak or history, " +
			"history needs --mysql, and against needs --against")
	}
	return b.figures, nil
}

func (b *bench) prepare(ctx context.Context) (err error) {
	var files syscall.Rlimit
	need := uint64(b.Connections + 1500)
	if b.MemoryBeside {
		need += uint64(2 * b.MemoryStreams)
	}
	err = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	allowed := uint64(files.Cur) //nolint:unconvert // It is signed on some systems.
	if err == nil && allowed < need {
		return fmt.Errorf("a process may open %d files, and this needs %d; raise it with ulimit -n", allowed, need)
	}
	err = cmp.Or(checkPeer(ctx, "--redis", b.Redis), checkPeer(ctx, "--tile38", b.Tile38), b.checkMySQL(ctx))
	if err != nil {
		return err
	}
	err = cmp.Or(checkBinary(ctx, "--courierd", b.Courierd), checkBinary(ctx, "--against", b.Against))
	if err != nil {
		return err
	}
	if b.Courierd == "" {
		b.Courierd = b.path("courierd")
		if err := process.BuildCourierd(ctx, b.Courierd); err != nil {
			return err
		}
	}
	if b.key, _, err = token.LoadKey(b.path("token.key")); err == nil {
		b.admin = b.sign(access.Admin, "", "")
	}
	return err
}

// checkBinary refuses a file that is no courierd, which would otherwise show only after minutes of other parts.
func checkBinary(ctx context.Context, flag, path string) error {
	if path == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	said, err := process.Run(ctx, path, "--version")
	if err != nil {
		return fmt.Errorf("%s must be a courierd, and %s --version failed: %w", flag, path, err)
	}
	if !strings.HasPrefix(string(said), "courierd ") {
		return fmt.Errorf("%s must be a courierd, and %s --version said %.80q", flag, path, said)
	}
	return nil
}

func (b *bench) wants(part string) bool { return len(b.Only) == 0 || slices.Contains(b.Only, part) }

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) sign(role access.Role, subject, city string) string {
	// The benchmark's own names are valid.
	expiry := token.ExpiryAfter(token.DefaultTTL)
	signed, _ := b.key.Sign(access.Principal{Role: role, Subject: subject, City: city, ExpireTime: expiry})
	return signed
}

func (b *bench) say(format string, args ...any) {
	line := time.Now().Format(time.TimeOnly) + " " + fmt.Sprintf(format, args...)
	_, _ = fmt.Fprintln(b.Progress, line) // Nobody may be reading.
}
