package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/internal/lab/replay"
	"github.com/courierd/courierd/internal/lab/sim"
	"github.com/courierd/courierd/internal/testdb"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func TestSimComparesPlannersAndFleets(t *testing.T) {
	t.Parallel()
	folder, valid := writeDay(t)
	page := filepath.Join(t.TempDir(), "page.html")
	compared := launch(t, nil, "sim", folder,
		"--planner", "score,lookahead", "--fleet", "0.5,2", "--html", page, "--json")
	runs := decode[struct{ Runs []sim.Result }](t, compared.finish(0)).Runs
	if len(runs) != 4 {
		t.Fatalf("got %+v", runs)
	}
	half, doubled := runs[2], runs[3]
	counted := doubled.Delivered == valid && doubled.Refused == 1 && doubled.Shifts == 42
	if doubled.Name != "lookahead, fleet 2" || !counted || doubled.ClickToDoor >= half.ClickToDoor {
		t.Errorf("of %d valid orders: %+v", valid, runs)
	}
	text := string(must(os.ReadFile(page)))
	if !strings.Contains(text, "<polyline") || strings.Contains(text, "http") {
		t.Errorf("the page has no chart, or needs another file:\n%s", text)
	}
	for flag, want := range map[string]string{
		"--solution=x":   "not one",
		"--fleet=0":      "--fleet must",
		"--planner=best": "--planner must",
		"--from=23:00":   "none in the time",
	} {
		launch(t, nil, "sim", folder, flag).await(want)
	}
}

func TestALiveDayIsExportedTriedAndItsSettingsApplied(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		t.Parallel()
		env := []string{"COURIERD_DATA=" + t.TempDir(), "COURIERD_MYSQL=" + dsn}
		_, address := serve(t, env, "127.0.0.1:0")
		folder, _ := writeDay(t)
		replaying := launch(t, env, "replay", folder, "--server", address, "--speed", "300", "--to", "00:05", "--json")
		live := decode[replay.Summary](t, replaying.finish(0))
		c := connect(t, env, address)
		newest := must(c.Orders.ListOrders(t.Context(), &pb.ListOrdersRequest{City: live.City})).GetOrders()[0]

		exported := filepath.Join(t.TempDir(), "day")
		date := newest.GetCreateTime().AsTime().Format("2006-01-02")
		args := []string{"export", exported, "--city", live.City, "--date", date, "--json"}
		wrote := decode[exportResult](t, launch(t, env, args...).finish(0))
		launch(t, env, args...).await("is not empty")
		file := filepath.Join(exported, "settings.json")
		simulating := launch(t, nil, "sim", exported, "--settings", file, "--step", "1s", "--json")
		tried := decode[sim.Result](t, simulating.finish(0))
		if wrote.Orders == 0 || wrote.Shifts < 20 || tried.Orders != wrote.Orders || tried.Delivered == 0 {
			t.Errorf("live %+v, exported %+v, simulated %+v", live, wrote, tried)
		}
		edited := &pb.Settings{}
		text := strings.Replace(string(must(os.ReadFile(file))), `"loadLimit": 3`, `"loadLimit": 4`, 1)
		if err := protojson.Unmarshal([]byte(text), edited); err != nil {
			t.Fatal(err)
		}
		update := &pb.UpdateSettingsRequest{City: live.City, Settings: edited}
		applied := must(c.Cities.UpdateSettings(t.Context(), update))
		if applied.GetSettings().GetLoadLimit() != 4 {
			t.Errorf("applied: %v", applied)
		}
	})
}
