package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/lab/replay"
	"github.com/courierd/courierd/internal/lab/sim"
	"github.com/courierd/courierd/internal/testdb"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func TestSimComparesPlannersAndFleets(t *testing.T) {
	t.Parallel()
	folder, valid := writeDay(t)
	page := filepath.Join(t.TempDir(), "page.html")
	runs := decode[struct{ Runs []sim.Result }](t, launch(t, nil, "sim", folder, "--planner", "score,lookahead", "--fleet", "0.5,2", "--html", page, "--json").finish(0)).Runs
	if len(runs) != 4 || runs[3].Name != "lookahead, fleet 2" || runs[3].Delivered != valid || runs[3].Refused != 1 || runs[3].Shifts != 42 || runs[3].ClickToDoor >= runs[2].ClickToDoor {
		t.Errorf("of %d valid orders: %+v", valid, runs)
	}
	if text := string(must(os.ReadFile(page))); !strings.Contains(text, "<polyline") || strings.Contains(text, "http") {
		t.Errorf("the page has no chart, or needs another file:\n%s", text)
	}
	for flag, want := range map[string]string{"--solution=x": "not one", "--fleet=0": "--fleet must", "--planner=best": "--planner must", "--from=23:00": "none in the time"} {
		launch(t, nil, "sim", folder, flag).await(want)
	}
}

func TestALiveDayIsExportedTriedAndItsSettingsApplied(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		t.Parallel()
		env := []string{"COURIERD_DATA=" + t.TempDir(), "COURIERD_MYSQL=" + dsn}
		_, address := serve(t, env, "127.0.0.1:0")
		folder, _ := writeDay(t)
		live := decode[replay.Summary](t, launch(t, env, "replay", folder, "--server", address, "--speed", "300", "--to", "00:05", "--json").finish(0))
		c := must(client.New(address, client.Config{Token: strings.TrimSpace(launch(t, env, "token", "--role", "admin").finish(0))}))
		defer func() { _ = c.Close() }()
		newest := must(c.Orders.ListOrders(t.Context(), &pb.ListOrdersRequest{City: live.City})).GetOrders()[0]

		exported := filepath.Join(t.TempDir(), "day")
		args := []string{"export", exported, "--city", live.City, "--date", newest.GetCreateTime().AsTime().Format("2006-01-02"), "--json"}
		wrote := decode[exportResult](t, launch(t, env, args...).finish(0))
		launch(t, env, args...).await("is not empty")
		file := filepath.Join(exported, "settings.json")
		tried := decode[sim.Result](t, launch(t, nil, "sim", exported, "--settings", file, "--step", "1s", "--json").finish(0))
		if wrote.Orders == 0 || wrote.Shifts < 20 || tried.Orders != wrote.Orders || tried.Delivered == 0 {
			t.Errorf("live %+v, exported %+v, simulated %+v", live, wrote, tried)
		}
		edited := &pb.Settings{}
		if err := protojson.Unmarshal([]byte(strings.Replace(string(must(os.ReadFile(file))), `"loadLimit": 3`, `"loadLimit": 4`, 1)), edited); err != nil {
			t.Fatal(err)
		}
		if applied := must(c.Cities.UpdateSettings(t.Context(), &pb.UpdateSettingsRequest{City: live.City, Settings: edited})); applied.GetSettings().GetLoadLimit() != 4 {
			t.Errorf("applied: %v", applied)
		}
	})
}
