//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testdb"
)

func shellBlocks(page string) (blocks []string) {
	text := string(must(os.ReadFile("../../docs/" + page)))
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// follow runs a page's commands, and then more, in a copy of what they need and on free ports.
func follow(t *testing.T, page, more string) string {
	testdb.Require(t, "jq", "install it from conda-forge")
	t.Parallel()
	home, script := t.TempDir(), strings.Join(shellBlocks(page), "")+more
	for _, folder := range []string{"examples", "proto", "tools"} {
		must(0, os.CopyFS(filepath.Join(home, folder), os.DirFS("../../"+folder)))
	}
	must(0, os.Symlink(must(os.Executable()), filepath.Join(home, "courierd")))
	ports := make(map[string]string)
	for _, port := range []string{"7420", "7421", "7499"} {
		ports[port] = strconv.Itoa(must(testdb.FreeAddress()).Port)
	}
	usualPort := regexp.MustCompile(`\b(7420|7421|7499)\b`)
	script = usualPort.ReplaceAllStringFunc(script, func(port string) string { return ports[port] })

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	log := must(os.Create(filepath.Join(home, "log")))
	defer func() { _ = log.Close() }()
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	shell.Dir = home
	shell.Stdout, shell.Stderr = log, log
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Env = append(os.Environ(),
		"RUN_AS_COURIERD=1", "PATH="+home+":"+os.Getenv("PATH"), "COURIERD_LOG_LEVEL=debug",
		"COURIERD_GRPC_ADDR=127.0.0.1:"+ports["7420"], "COURIERD_HTTP_ADDR=127.0.0.1:"+ports["7421"])
	err := shell.Run()
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
	said := string(must(os.ReadFile(log.Name())))
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	return said
}

func expectAll(t *testing.T, said string, texts ...string) {
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("%q is not in:\n%s", text, said)
		}
	}
}

func TestTheMerchantsGuide(t *testing.T) {
	said := follow(t, "integrate/merchants.md", `
		until grep -q 'verified order.cancelled 1002' log && grep -q 'verified order.delivered 1001' log
		do sleep 0.1; done
		head -c 4 door.png; echo
		curl -s -w 'forged: %{http_code}\n' -H "webhook-timestamp: $(date +%s)" -H 'webhook-signature: v1,AAAA' \
			-d '{}' http://127.0.0.1:7499
		curl -s -o /dev/null -H "Authorization: Bearer ${KEY}x" \
			-d '{"dropoff":"555-0100"}' http://127.0.0.1:7421/v1/cities/sandbox/orders`)
	expectAll(t, said, "ORDER_STATE_DELIVERED", "PNG", `["order.proof_added","1001"]`, "forged: 401", "level=INFO")
	if secret := regexp.MustCompile(`555-0100|ck_sandbox|whsec_|eyJ|Flat 8`).FindString(said); secret != "" {
		t.Errorf("the log holds %s:\n%s", secret, said)
	}
}

func TestTheCourierAppsGuide(t *testing.T) {
	if err := exec.Command("python3", "-c", "import grpc_tools").Run(); err != nil {
		testdb.Require(t, "grpcio-tools", "install it from conda-forge")
	}
	expectAll(t, follow(t, "integrate/courier-apps.md", ""), "deliver ok", "ORDER_STATE_DELIVERED")
}

func TestTheCookbook(t *testing.T) {
	testdb.Require(t, "grpcurl", "install it from conda-forge, or from github.com/fullstorydev/grpcurl")
	said := follow(t, "operate/cookbook.md", "")
	expectAll(t, said, `"linked":true`, "not online", `"ORDER_STATE_ASSIGNED"`, `"ORDER_STATE_CANCELLED"`,
		`"field":"badWeather"`, `"replayedCount": 0`, `"rate":"7.12"`, `"cancelled":1`,
		"1 orders checked, 0 violations")
}
