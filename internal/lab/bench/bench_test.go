//go:build unix && !race

package bench

import (
	"database/sql"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/testdb"
)

func TestMain(m *testing.M) {
	defer testdb.Stop()
	m.Run()
}

// It checks that each part runs and gets right answers, and judges no speed.
// The race detector would slow the load too much.
func TestEveryPartRunsAndCleansUp(t *testing.T) {
	testdb.Require(t, "redis-server", "install conda-forge's redis-server")
	address := process.FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	redis := process.Process{
		Log:     t.TempDir() + "/log",
		Command: []string{"redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""},
	}
	if err := redis.Start(); err != nil {
		t.Fatal(err)
	}
	defer redis.Kill()
	answers := func() bool { return checkPeer(t.Context(), "--redis", address) == nil }
	if err := await(t.Context(), "Redis to start", answers); err != nil {
		t.Fatal(err)
	}
	progress := &lockedText{}
	config := Config{MySQL: testdb.MySQL(t), Redis: address, Progress: io.MultiWriter(t.Output(), progress), Size: Size{
		Couriers:      1000,
		Connections:   400,
		Window:        time.Second,
		MemoryStreams: 50,
		MemoryBeside:  true,
		Soak:          time.Second,
		OldOrders:     2000,
	}}
	config.Courierd = filepath.Join(t.TempDir(), "courierd")
	config.Against = config.Courierd
	if err := process.BuildCourierd(t.Context(), config.Courierd); err != nil {
		t.Fatal(err)
	}
	figures, err := Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"position_redis_us",
		"paced_fix_share",
		"nearby_us",
		"nearby_widening_redis_us",
		"stream_tls_kib",
		"lives_vs_commits",
		"lives_vs_release",
		"offer_p50_vs_release",
		"overload_p99_vs_release",
		"refresh_speedup",
		"reconnect_seconds",
		"soak_mib",
		"history_growth",
	} {
		if !strings.Contains(figures.String(), name) {
			t.Errorf("%s is missing", name)
		}
	}
	requireReleasedFigures(t, figures, progress.text.String())
	var left int
	err = withSQL((&bench{Config: config}).onDatabase(""), func(db *sql.DB) error {
		const query = "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name LIKE 'courierd_bench%'"
		return db.QueryRow(query).Scan(&left)
	})
	if err != nil || left > 0 || figures["orders_audited"] == 0 {
		t.Errorf("%d databases are left, and %v orders were audited: %v", left, figures["orders_audited"], err)
	}
}

// requireReleasedFigures fails if a key of any release's --json is gone. So short a run may leave one unclear.
func requireReleasedFigures(t *testing.T, figures Figures, progress string) {
	releases, err := filepath.Glob("../../compat/testdata/*/figures.txt")
	if err != nil || len(releases) == 0 {
		t.Fatalf("no release lists its figures: %v", err)
	}
	for _, release := range releases {
		names, err := os.ReadFile(release)
		if err != nil {
			t.Fatal(err)
		}
		for name := range strings.FieldsSeq(string(names)) {
			_, reported := figures[name]
			if !reported && !strings.Contains(progress, " "+name+": too little") {
				t.Errorf("gone: the figure %s of %s", name, release)
			}
		}
	}
}

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}
