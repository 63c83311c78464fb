//go:build unix && !race

package bench

import (
	"database/sql"
	"net"
	"strings"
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
	config := Config{MySQL: testdb.MySQL(t), Redis: address, Progress: t.Output(), Size: Size{
		Couriers:      1000,
		Connections:   400,
		Window:        time.Second,
		MemoryStreams: 50,
		MemoryBeside:  true,
		Soak:          time.Second,
		OldOrders:     2000,
	}}
	figures, err := Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"position_redis_us",
		"nearby_us",
		"nearby_widening_redis_us",
		"stream_tls_kib",
		"lives_vs_commits",
		"refresh_speedup",
		"reconnect_seconds",
		"soak_mib",
		"history_growth",
	} {
		if !strings.Contains(figures.String(), name) {
			t.Errorf("%s is missing", name)
		}
	}
	var left int
	err = withSQL((&bench{Config: config}).onDatabase(""), func(db *sql.DB) error {
		const query = "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name LIKE 'courierd_bench%'"
		return db.QueryRow(query).Scan(&left)
	})
	if err != nil || left > 0 || figures["orders_audited"] == 0 {
		t.Errorf("%d databases are left, and %v orders were audited: %v", left, figures["orders_audited"], err)
	}
}
