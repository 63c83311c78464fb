//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func TestACompanyMovesFromSQLiteWithItsOrders(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		if dsn == "" {
			return
		}
		onSQLite := []string{"COURIERD_DATA=" + t.TempDir()}
		onMySQL := append([]string{"COURIERD_MYSQL=" + dsn}, onSQLite...)
		stop := func(server *process) string {
			must(0, server.Process.Signal(syscall.SIGTERM))
			server.finish(0)
			return server.said.String()
		}
		server, address := serve(t, onSQLite, "127.0.0.1:0")
		c := connect(t, onSQLite, address)
		city := &pb.City{Id: testserver.City, TimeZone: "UTC", Currency: "CNY"}
		must(c.Cities.CreateCity(t.Context(), &pb.CreateCityRequest{City: city}))
		request := testserver.NewOrder()
		placed := must(c.Orders.CreateOrder(t.Context(), request)).GetOrder()
		stop(server)

		const warning = "holds orders that MySQL lacks"
		migrated := decode[migrateResult](t, launch(t, onMySQL, "migrate", "--json").finish(0))
		if migrated.Version < 14 {
			t.Errorf("migrating: %+v", migrated)
		}
		server, _ = serve(t, onMySQL, "127.0.0.1:0")
		if said := stop(server); !strings.Contains(said, warning) {
			t.Errorf("before the copy, the server said:\n%s", said)
		}

		copied := decode[copyResult](t, launch(t, onSQLite, "copy", "--to-mysql", dsn, "--json").finish(0))
		if copied.Orders != 1 || copied.Tables["orders"] != 1 || copied.Violations != 0 {
			t.Errorf("copying: %+v", copied)
		}
		server, address = serve(t, onMySQL, "127.0.0.1:0")
		repeated := must(connect(t, onMySQL, address).Orders.CreateOrder(t.Context(), request)).GetOrder()
		if said := stop(server); repeated.GetId() != placed.GetId() || strings.Contains(said, warning) {
			t.Errorf("a repeat of %s placed %s, and the server said:\n%s", placed.GetId(), repeated.GetId(), said)
		}
	})
}

func TestCopyAdvisesOnItsOwnFlags(t *testing.T) {
	t.Parallel()
	empty, stopped, busy := t.TempDir(), t.TempDir(), t.TempDir()
	if err := must(store.Open(t.Context(), store.Config{DataDir: stopped})).Close(); err != nil {
		t.Fatal(err)
	}
	serve(t, []string{"COURIERD_DATA=" + busy}, "127.0.0.1:0")
	dsn := "root@unix(" + filepath.Join(empty, "none") + ")/courierd"
	for data, want := range map[string]string{
		empty:   "give the server's --data: ",
		stopped: "check the address in --to-mysql\n",
		busy:    "stop it first\n",
	} {
		p := launch(t, nil, "copy", "--data", data, "--to-mysql", dsn)
		p.finish(1)
		if !strings.Contains(p.said.String(), want) {
			t.Errorf("it said %q, want %q", &p.said, want)
		}
	}
}
