package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/lab/replay"
	"github.com/courierd/courierd/internal/testdb"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// The test binary doubles as the command, so that tests start and kill real processes.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_COURIERD") != "" {
		main()
		return
	}
	defer testdb.Stop()
	m.Run()
}

type process struct {
	*exec.Cmd
	t      *testing.T
	stdout bytes.Buffer
	stderr *bufio.Reader
	said   strings.Builder
}

func launch(t *testing.T, env []string, args ...string) *process {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	p := &process{Cmd: exec.CommandContext(ctx, must(os.Executable()), args...), t: t}
	p.Dir = t.TempDir()
	p.Stdout = &p.stdout
	p.Env = slices.Concat(os.Environ(), []string{"RUN_AS_COURIERD=1"}, env)
	p.stderr = bufio.NewReader(must(p.StderrPipe()))
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = p.Wait()
	})
	return p
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// await reads standard error up to a line that matches.
func (p *process) await(pattern string) []string {
	p.t.Helper()
	for {
		line, err := p.stderr.ReadString('\n')
		p.said.WriteString(line)
		if match := regexp.MustCompile(pattern).FindStringSubmatch(line); match != nil {
			return match
		}
		if err != nil {
			p.t.Fatalf("%v never said %s:\n%s", p.Args[1:], pattern, &p.said)
		}
	}
}

// finish waits for an exit code, and returns standard output.
func (p *process) finish(code int) string {
	p.t.Helper()
	_, _ = io.Copy(&p.said, p.stderr)
	_ = p.Wait()
	if p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v: %v, want exit code %d\n%s%s", p.Args[1:], p.ProcessState, code, &p.stdout, &p.said)
	}
	return p.stdout.String()
}

func decode[T any](t *testing.T, text string) (result T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return result
}

func serve(t *testing.T, env []string, grpcAddr string) (*process, string) {
	p := launch(t, env, "serve", "--grpc-addr", grpcAddr, "--http-addr", "127.0.0.1:0")
	return p, p.await(`serving grpc=(\S+)`)[1]
}

// connect returns an admin's client of a server, until the test ends.
func connect(t *testing.T, env []string, address string) *client.Client {
	signed := strings.TrimSpace(launch(t, env, "token", "--role", "admin").finish(0))
	c := must(client.New(address, client.Config{Token: signed}))
	t.Cleanup(func() { _ = c.Close() })
	return c
}

const ordersHeader = "order_id,pick_up_lat,pick_up_lng,drop_off_lat,drop_off_lng," +
	"placement_time,ready_time,expected_drop_off_time\n"

// writeDay returns a folder with a generated day, and its number of valid orders.
func writeDay(t *testing.T) (string, int) {
	d := day.Generate(day.Recipe{
		Center:        geo.Point{Lat: 7.1, Lng: -73.1},
		Length:        20 * time.Minute,
		Couriers:      20,
		OrdersPerHour: 120,
		Seed:          5,
	})
	clock := func(at time.Duration) string { return time.Time{}.Add(at).Format(time.TimeOnly) }
	orders := ordersHeader + "too-far,7.1,-73.1,4.6,-74.1,00:01:00,00:01:00,00:30:00\n"
	for _, o := range d.Orders {
		orders += fmt.Sprintf("%s,%f,%f,%f,%f,%s,%s,%s\n",
			o.ID, o.Pickup.Lat, o.Pickup.Lng, o.Dropoff.Lat, o.Dropoff.Lng,
			clock(o.Placed), clock(o.Ready), clock(o.Promised))
	}
	couriers := "courier_id,vehicle,on_lat,on_lng,on_time,off_time\nshort,car,7.1,-73.1,00:02:00,00:06:00\n"
	for _, s := range d.Shifts {
		couriers += fmt.Sprintf("%s,%s,%f,%f,%s,%s\n",
			s.CourierID, s.Vehicle, s.Start.Lat, s.Start.Lng, clock(s.On), clock(s.Off))
	}
	folder := t.TempDir()
	for name, text := range map[string]string{"orders.csv": orders, "couriers.csv": couriers} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder, len(d.Orders)
}

func TestADayFinishesAfterTheServerIsKilled(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		t.Parallel()
		env := []string{"COURIERD_DATA=" + t.TempDir(), "COURIERD_MYSQL=" + dsn}
		server, address := serve(t, env, "127.0.0.1:0")
		folder, valid := writeDay(t)
		replaying := launch(t, env, "replay", folder, "--server", address,
			"--speed", "100", "--decline", "0.1", "--flaky", "0.2", "--json")
		replaying.await(`placed, [1-9]\d* under way`)
		if err := server.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		server.finish(-1)
		serve(t, env, address)

		summary := decode[replay.Summary](t, replaying.finish(0))
		refusedTooFar := summary.Refused == 1 && summary.Refusals[0].Order == "too-far"
		if summary.Orders != valid+1 || summary.Delivered != valid || !refusedTooFar {
			t.Errorf("of %d valid orders: %+v", valid, summary)
		}
		audit := decode[auditResult](t, launch(t, env, "audit", "--json").finish(0))
		if audit.Orders != valid || audit.Violations != 0 {
			t.Errorf("audit: %+v", audit)
		}
		const format = time.DateOnly
		from, until := time.Now().AddDate(0, 0, -1).Format(format), time.Now().AddDate(0, 0, 1).Format(format)
		part := launch(t, env, "audit", "--json", "--city", summary.City, "--start-date", from, "--end-date", until)
		if audit := decode[auditResult](t, part.finish(0)); audit.Orders != valid || audit.FilesChecked {
			t.Errorf("an audit of those days: %+v", audit)
		}
		checkReportsAgainst(t, summary, connect(t, env, address))
	})
}

func meanSendingDelay(t *testing.T, city string, c *client.Client) (mean time.Duration) {
	all := must(c.Orders.ListOrders(t.Context(), &pb.ListOrdersRequest{City: city, PageSize: 1000})).GetOrders()
	for _, o := range all {
		if made := o.GetClaimedFinishTime(); made != nil {
			mean += max(0, o.GetFinishTime().AsTime().Sub(made.AsTime())) / time.Duration(len(all))
		}
	}
	return mean
}

func checkReportsAgainst(t *testing.T, summary replay.Summary, c *client.Client) {
	report := func(name string) *pb.GetReportResponse {
		return must(must(c.Reports.GetReport(t.Context(), &pb.GetReportRequest{
			City:      summary.City,
			Report:    name,
			Total:     true,
			StartDate: time.Now().UTC().Add(-time.Hour).Format(time.DateOnly),
			EndDate:   time.Now().UTC().Format(time.DateOnly),
		})).Recv())
	}
	days, byCouriers := report("days").GetDays()[0], 0
	for _, row := range report("couriers").GetCouriers() {
		byCouriers += int(row.GetDelivered())
	}
	charged := int(report("merchants").GetMerchants()[0].GetOrders())
	got := []int{int(days.GetOrders()), charged, int(days.GetDelivered()), byCouriers, int(days.GetUnfinished())}
	taken := summary.Orders - summary.Refused
	want := []int{taken, taken, summary.Delivered, summary.Delivered, summary.Unfinished}
	// The replay goes by when the server heard of a delivery, and the report by when it was made.
	minutes := (days.GetDeliverSecondsMean() + meanSendingDelay(t, summary.City, c).Seconds()) * 100 / 60
	if !slices.Equal(got, want) || math.Abs(minutes-summary.ClickToDoorMinutes) > 0.06 {
		t.Errorf("the reports give %v and %.2f minutes, and the replay %v and %.1f",
			got, minutes, want, summary.ClickToDoorMinutes)
	}
}

func TestSIGTERMEndsTwoHundredStreamsAndExitsCleanly(t *testing.T) {
	t.Parallel()
	env := []string{"COURIERD_DATA=" + t.TempDir()}
	server, address := serve(t, env, "127.0.0.1:0")
	c := connect(t, env, address)
	city := &pb.City{Id: "x", TimeZone: "UTC", Currency: "EUR"}
	must(c.Cities.CreateCity(t.Context(), &pb.CreateCityRequest{City: city}))
	for i := range 200 {
		id := fmt.Sprint("c", i)
		must(c.Couriers.CreateCourier(t.Context(), &pb.CreateCourierRequest{City: "x", Courier: &pb.Courier{Id: id}}))
		identity := &pb.CreateTokenRequest{Role: pb.Role_ROLE_COURIER, Subject: id, City: "x"}
		signed := must(c.Tokens.CreateToken(t.Context(), identity)).GetToken()
		fixed := func(context.Context) (string, error) { return signed, nil }
		link := c.OpenLink(t.Context(), client.LinkConfig{Token: fixed})
		link.Report(&pb.Fix{Point: client.Point(48.1, 11.6)})
		if err := link.GoOnline(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	server.finish(0)

	// On another port no courier finds it, so these positions are the saved ones.
	_, address = serve(t, env, "127.0.0.1:0")
	again := connect(t, env, address)
	last := must(again.Couriers.GetCourier(t.Context(), &pb.GetCourierRequest{City: "x", Id: "c199"})).GetCourier()
	if last.GetPosition().GetPoint().GetLat() != 48.1 {
		t.Errorf("after a restart: %v", last)
	}
}

func TestTheDemosPrintedLinesWork(t *testing.T) {
	testdb.Require(t, "grpcurl", "install it from conda-forge, or from github.com/fullstorydev/grpcurl")
	testdb.Require(t, "curl", "install it with the system's package manager")
	t.Parallel()
	data := t.TempDir()
	demo := launch(t, nil, "demo", "--data", data, "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0", "--json")
	demo.await("SearchNearbyCouriers")
	_, pasted, _ := strings.Cut(demo.said.String(), "terminal:")
	out, err := exec.CommandContext(t.Context(), "sh", "-ec", pasted).CombinedOutput()
	if text := string(out); err != nil || strings.Count(text, `"mine"`) != 2 || strings.Count(text, `"Courier `) < 3 {
		t.Errorf("%v\n%s", err, out)
	}
	demo.await("delivered order")
	if err := demo.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if s := decode[replay.Summary](t, demo.finish(0)); s.Delivered == 0 || s.Delivered+s.Unfinished != s.Orders {
		t.Errorf("the summary: %+v", s)
	}
	launch(t, nil, "audit", "--data", data).finish(0)
}

func TestMistakesStopWithALineThatSaysWhatToDo(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	_, taken := serve(t, []string{"COURIERD_DATA=" + data}, "127.0.0.1:0")
	folder, _ := writeDay(t)
	const ports = " --grpc-addr 127.0.0.1:0 --http-addr 127.0.0.1:0"
	for args, want := range map[string]string{
		"serve --grpc-addr " + taken:                         "choose another --grpc-addr",
		"serve --data " + data + ports:                       "another courierd is serving",
		"serve --mysql nonsense" + ports:                     "user:password@tcp",
		"serve --tls-cert missing --tls-key missing" + ports: "--tls-cert",
		"serve --etcd http://127.0.0.1:1" + ports:            "--etcd needs --mysql",
		"serve --etcd etcd --mysql x/y" + ports:              "http://host:2379",
		"serve --mysql root@tcp(127.0.0.1:1)/x" + ports:      "start it, or check the address in --mysql",
		"serve --alert-url http://127.0.0.1:1" + ports:       "give --alert-kind",
		"serve --amqp rabbit" + ports:                        "amqp://user",
		"serve --otlp collector" + ports:                     "http://host:4317",
		"token --role courier --subject c":                   "--city",
		"token --role merchant":                              "--subject",
		"audit":                                              "no database to read",
		"migrate":                                            "no database to migrate",
		"audit --data " + data + " --city atlantis":          "is not found",
		"replay .": "is not a day",
		"replay " + folder + " --from 13:00 --to 12:00":          "--to must be later",
		"replay " + folder + " --from 13:00":                     "none in the time to play",
		"replay " + folder + " --server " + taken + " --token x": "the token is not valid",
	} {
		p := launch(t, nil, strings.Fields(args)...)
		out := p.finish(1)
		severalLines := strings.Count(p.said.String(), "\n") != 1
		if out != "" || !strings.Contains(p.said.String(), want) || strings.HasPrefix(args, "serve") && severalLines {
			t.Errorf("%s printed %q and said %q, want %q", args, out, &p.said, want)
		}
	}
}

func TestAWrongFlagSaysWhereToLook(t *testing.T) {
	t.Parallel()
	p := launch(t, nil, "serve", "--mysq", "x")
	p.finish(2)
	if !regexp.MustCompile(`^.*--mysq.*see courierd serve --help\n$`).MatchString(p.said.String()) {
		t.Errorf("it said %q", &p.said)
	}
}

func TestJSONLogsCarryTheRequestsID(t *testing.T) {
	t.Parallel()
	p := launch(t, nil, "serve", "--log-format", "json", "--log-level", "debug",
		"--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0")
	serving := decode[map[string]any](t, p.await(`.*"serving".*`)[0])
	_, header, _ := get(fmt.Sprintf("http://%s/v1/cities", serving["http"]))
	line := decode[map[string]any](t, p.await(`.*"answered".*`)[0])
	if line["request_id"] != header.Get("X-Request-Id") || line["code"] != "Unauthenticated" {
		t.Errorf("the log has %v, and the answer %v", line, header)
	}
}

func TestEveryFlagHasAVariable(t *testing.T) {
	for _, command := range must(kong.New(&commands{}, options(t.Context())...)).Model.Children {
		for _, flag := range command.Flags {
			want := "COURIERD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if command.Name == "demo" && flag.Name == "data" {
				want = "COURIERD_DEMO_DATA"
			}
			if len(flag.Envs) != 1 || flag.Envs[0] != want {
				t.Errorf("%s --%s has %v, want %s", command.Name, flag.Name, flag.Envs, want)
			}
		}
	}
}
