package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/courierd/courierd/internal/testdb"
)

func read(path string) string { return string(must(os.ReadFile("../../" + path))) }

func get(url string) (code int, header http.Header, body string) {
	response, err := http.Get(url)
	must(0, err)
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))
}

func TestRulesDashboardAndDocsNameTheMetricsThatANewServerHas(t *testing.T) {
	t.Parallel()
	server := launch(t, nil, "serve", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0")
	address := server.await(`serving .*http=(\S+)`)[1]
	_, _, page := get("http://" + address + "/metrics")
	if code, _, _ := get("http://" + address + "/debug/pprof/"); code != http.StatusNotFound {
		t.Errorf("pprof answers %d", code)
	}
	// The cluster's tests read the one that needs etcd.
	page += "\ncourierd_etcd_up 1"
	rulesAndDashboard := read("deploy/alerts.yml") + read("deploy/dashboard.json")
	for _, name := range regexp.MustCompile(`\b(courierd|go|process)_\w+`).FindAllString(rulesAndDashboard, -1) {
		if !regexp.MustCompile(`(?m)^` + name + `[ {]`).MatchString(page) {
			t.Errorf("there is no metric %s", name)
		}
	}
	for _, name := range regexp.MustCompile(`# TYPE courierd_(\w+)`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(read("docs/operate/monitoring.md"), "`"+name[1]+"`") {
			t.Errorf("the docs leave out %s", name[1])
		}
	}
	alerts := regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(read("deploy/alerts.yml"), -1)
	for _, alert := range alerts {
		inRunbook := strings.Contains(read("docs/operate/runbook.md"), "\n## "+alert[1]+"\n")
		tested := strings.Contains(read("deploy/alerts_test.yml"), "alertname: "+alert[1]+"\n")
		if !inRunbook || !tested {
			t.Errorf("%s lacks a runbook entry or a test", alert[1])
		}
	}
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	testdb.Require(t, "promtool", "it is in Debian's prometheus package")
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	must(0, json.Unmarshal([]byte(read("deploy/dashboard.json")), &dashboard))
	rules, file := "groups:\n- name: dashboard\n  rules:\n", filepath.Join(t.TempDir(), "rules.yml")
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel_%d_%d, expr: %q}\n", i, j, target.Expr)
		}
	}
	must(0, os.WriteFile(file, []byte(rules), 0o600))
	out, err := exec.Command("promtool", "check", "rules", file).CombinedOutput()
	if err != nil || len(dashboard.Panels) == 0 {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestDeploymentsSetOnlyVariablesThatServeReads(t *testing.T) {
	known := []string{"COURIERD_DB_PASSWORD"}
	for _, command := range must(kong.New(&commands{}, options(t.Context())...)).Model.Children {
		for _, f := range command.Flags {
			if command.Name == "serve" {
				known = append(known, f.Envs...)
			}
		}
	}
	deployments := read("deploy/Dockerfile") + read("deploy/compose.yml") + read("deploy/courierd.service")
	for _, name := range regexp.MustCompile(`COURIERD_\w+`).FindAllString(deployments, -1) {
		if !slices.Contains(known, name) {
			t.Errorf("serve does not read %s", name)
		}
	}
}

func TestTheSystemdUnitVerifies(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("there is no systemd here")
	}
	unit := filepath.Join(t.TempDir(), "courierd.service")
	text := strings.ReplaceAll(read("deploy/courierd.service"), "/usr/local/bin/courierd", must(os.Executable()))
	must(0, os.WriteFile(unit, []byte(text), 0o644))
	out, err := exec.Command("systemd-analyze", "verify", unit).CombinedOutput()
	if err != nil || strings.Contains(string(out), "courierd.service") {
		t.Errorf("%v\n%s", err, out)
	}
}
