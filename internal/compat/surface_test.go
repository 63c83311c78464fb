//go:build unix && !race

package compat

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // The driver with which to give the audit something to find.

	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/testdb"
)

// surfaceFile has a line for each command, flag, variable, route and JSON key of a release.
const surfaceFile = "surface.txt"

func TestEveryReleasedFlagRouteAndKeyIsStillThere(t *testing.T) {
	surface := surfaceOf(t, today(t))
	eachRelease(t, func(t *testing.T, release string) {
		for line := range strings.Lines(string(readFile(t, filepath.Join(release, surfaceFile)))) {
			line = strings.TrimSpace(line)
			if !slices.Contains(surface, line) {
				t.Errorf("gone: %s", line)
			}
		}
	})
}

// surfaceOf finds the lines by running the programs.
func surfaceOf(t *testing.T, bin programs) []string {
	db := database{folder: t.TempDir()}
	n := serve(t, bin, db)
	surface := slices.Concat(flagsOf(t, bin), routesOf(n), outputKeysOf(t, bin, n, db))
	slices.Sort(surface)
	return slices.Compact(surface)
}

var (
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*)  +\S`)
	// A flag begins its line, with no room for a short one in a group. Its variable ends its description.
	flagOrVariableInHelp = regexp.MustCompile(`(?m)^  (?:-\w, |    )?(--[\w-]+)|\(\$(\w+)\)`)
)

func flagsOf(t *testing.T, bin programs) (lines []string) {
	commands := [][]string{{"courierd"}, {"drill"}, {"bench"}}
	for _, match := range commandInHelp.FindAllStringSubmatch(run(t, bin.path("courierd"), "--help"), -1) {
		commands = append(commands, []string{"courierd", match[1]})
	}
	for _, command := range commands {
		name := strings.Join(command, " ")
		help := run(t, slices.Concat([]string{bin.path(command[0])}, command[1:], []string{"--help"})...)
		var flag string
		for _, match := range flagOrVariableInHelp.FindAllStringSubmatch(help, -1) {
			if match[1] != "" {
				flag = match[1]
				lines = append(lines, fmt.Sprintf("flag %s %s", name, flag))
			} else {
				lines = append(lines, fmt.Sprintf("variable %s %s %s", name, flag, match[2]))
			}
		}
	}
	return lines
}

// These routes are not in /openapi.json.
var unlistedRoutes = []string{
	"GET /", "GET /console", "GET /console/", "GET /console/config.json", "GET /courier/", "GET /track/",
	"GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json",
	"POST /v1/cities/{}/orders/{}/photos", "POST /v1/cities/{}/orders/{}/signatures",
	"POST /v1/cities/{}/couriers/{}/documents",
}

var pathParameter = regexp.MustCompile(`\{[^}]*\}`)

// routesOf returns the routes that are served. Called with no token, a route may refuse, but is found.
func routesOf(n *node) (lines []string) {
	routes := slices.Clone(unlistedRoutes)
	paths, _ := at(n.succeed(request{Method: http.MethodGet, Path: "/openapi.json"}), "paths").(object)
	for path, operations := range paths {
		methods, _ := operations.(object)
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+pathParameter.ReplaceAllString(path, "{}"))
		}
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		switch n.send(request{Method: method, Path: strings.ReplaceAll(path, "{}", "1")}).Status {
		case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		default:
			lines = append(lines, "route "+route)
		}
	}
	return lines
}

// smallDay has the keys show that need a cause: it is in Grubhub's format, and its second order is
// too long a trip, and so refused.
var smallDay = map[string]string{
	"instance_parameters.txt": "meters_per_minute\tpickup service minutes\tdropoff service minutes\t" +
		"target click-to-door\tmaximum click-to-door\n400\t2\t2\t40\t90\n",
	"restaurants.txt": "restaurant\tx\ty\nr1\t0\t0\n",
	"couriers.txt":    "courier\tx\ty\ton_time\toff_time\nc1\t0\t0\t0\t200\n",
	"orders.txt": "order\tx\ty\tplacement_time\trestaurant\tready_time\n" +
		"o1\t400\t0\t1\tr1\t1\no2\t90000\t0\t1\tr1\t1\n",
}

func outputKeysOf(t *testing.T, bin programs, n *node, db database) (lines []string) {
	add := func(name, printed string) any {
		output := decode(t, printed)
		lines = append(lines, keysOf("key "+name+" ", output)...)
		return output
	}
	day := t.TempDir()
	for name, content := range smallDay {
		writeFile(t, filepath.Join(day, name), []byte(content))
	}
	courierd := bin.path("courierd")

	add("sim", run(t, courierd, "sim", day, "--planner", "score,lookahead", "--json"))
	add("demo", run(t, courierd, "demo", "--for=1s", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", "--json"))
	summary := add("replay", run(t, db.command(bin, "replay", day, "--server", n.grpcAddr, "--speed=200", "--json")...))
	city := textAt(summary, "city")
	add("export", run(t, db.command(bin, "export", t.TempDir(), "--city", city, "--date=today", "--json")...))

	n.stop()
	loseEvents(t, db)
	report, _ := process.Run(t.Context(), db.command(bin, "audit", "--json")...) // It fails, as it should.
	add("audit", string(report))

	testdb.Require(t, "mysqld", "install conda-forge's mysql-server")
	testdb.Require(t, "etcd", "install conda-forge's etcd")
	add("drill", run(t, bin.path("drill"), "--for=1ms", "--couriers=20", "--courierd", courierd, "--json"))
	return lines
}

func loseEvents(t *testing.T, db database) {
	file, err := sql.Open("sqlite", filepath.Join(db.folder, "courierd.db"))
	check(t, err)
	_, err = file.Exec("DELETE FROM order_events")
	check(t, err)
	check(t, file.Close())
}

// keysOf returns the path and type of each key. It leaves out keys that are data, such as an order's state.
func keysOf(prefix string, value any) (lines []string) {
	switch value := value.(type) {
	case object:
		for key, child := range value {
			if key == strings.ToLower(key) {
				lines = append(lines, prefix+"."+key+" "+typeOf(child))
				lines = append(lines, keysOf(prefix+"."+key, child)...)
			}
		}
	case []any:
		for _, child := range value {
			lines = append(lines, keysOf(prefix+"[]", child)...)
		}
	}
	return lines
}

func typeOf(value any) string {
	switch value.(type) {
	case object:
		return "object"
	case []any:
		return "array"
	case float64:
		return "number"
	case nil:
		return "null"
	default:
		return fmt.Sprintf("%T", value)
	}
}
