//go:build linux

// Package helm tests the chart as far as is possible with no container engine.
package helm

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testprogram"
)

const (
	chart = "./courierd"
	// leastValues are those that the chart requires.
	leastValues = "image=courierd:test,etcd={http://etcd:2379},files.claim=files," +
		"secrets.signingKey=key,secrets.environment=environment"

	deploymentPath = "/apis/apps/v1/namespaces/" + namespace + "/deployments/courierd"
	migrationPath  = "/apis/batch/v1/namespaces/" + namespace + "/jobs/courierd-migrate"
	budgetPath     = "/apis/policy/v1/namespaces/" + namespace + "/poddisruptionbudgets/courierd"
	ingressesPath  = "/apis/networking.k8s.io/v1/namespaces/" + namespace + "/ingresses"
	monitoringPath = "/apis/monitoring.coreos.com/v1/namespaces/" + namespace
)

func TestMain(m *testing.M) {
	defer testdb.Stop()
	m.Run()
}

func requireCourierd(t *testing.T) {
	if os.Getenv("COURIERD") == "" {
		t.Skip("COURIERD names no binary; task deploy builds one and runs this")
	}
}

// render returns the manifests, or else Helm's complaint.
func render(t *testing.T, values string) (string, error) {
	cmd := helm(t, os.DevNull, "template", "courierd", chart, "--set", leastValues, "--set", values)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheChartLints(t *testing.T) {
	out, err := helm(t, os.DevNull, "lint", "--strict", chart, "--set", leastValues).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheChartHasTheSameAlertRules(t *testing.T) {
	if !bytes.Equal(must(os.ReadFile("../alerts.yml")), must(os.ReadFile(chart+"/alerts.yml"))) {
		t.Error("the chart's alerts.yml is not deploy/alerts.yml; edit the latter, and run task generate")
	}
}

func TestWrongValuesAreRefusedByName(t *testing.T) {
	for values, want := range map[string]string{
		"image=":                             "image is required",
		"etcd=null":                          "etcd is required",
		"secrets.signingKey=":                "secrets.signingKey is required",
		"secrets.environment=":               "secrets.environment is required",
		"files.claim=":                       "exactly one of files.s3 and files.claim",
		"files.s3=https://s3.example/proofs": "exactly one of files.s3 and files.claim",
		"replicaCount=2":                     "replicaCount",
		"flags.tls-cert=cert.pem":            "use the value ingress",
		"flags.osrm=http://me:pw@router":     "put COURIERD_OSRM in the Secret",
		"etcd={http://me:pw@etcd:2379}":      "put COURIERD_ETCD in the Secret",

		"files.claim=,files.s3=https://me:pw@s3.example/proofs":   "files.s3 may be secret",
		"ingress.http.host=a.example,ingress.grpc.host=a.example": "must differ",
	} {
		if out, err := render(t, values); err == nil || !strings.Contains(out, want) {
			t.Errorf("%s: want a refusal with %q, got %v\n%s", values, want, err, out)
		}
	}
}

func TestNoSecretFlagBecomesAnArgument(t *testing.T) {
	requireCourierd(t)
	help := string(must(exec.Command(os.Getenv("COURIERD"), "serve", "--help").Output()))
	secretFlags := regexp.MustCompile(`--([\w-]+)=\S*(DSN|SECRET|TOKEN|PASSWORD)`).FindAllStringSubmatch(help, -1)
	if len(secretFlags) == 0 {
		t.Fatalf("there is no secret flag in:\n%s", help)
	}
	for _, flag := range secretFlags {
		if out, err := render(t, "flags."+flag[1]+"=hush"); err == nil || !strings.Contains(out, "may be secret") {
			t.Errorf("--%s is not refused: %v\n%s", flag[1], err, out)
		}
	}
}

func TestAnInstalledChartMigratesServesAndHandsOver(t *testing.T) {
	requireCourierd(t)
	etcd := startEtcd(t)
	k := startKubernetes(t, etcd)
	k.define("PodMonitor")
	k.define("PrometheusRule")
	k.create(core+"/secrets", "{metadata: {name: key}, stringData: {token.key: %s}}", strings.Repeat("c0ffee", 11))
	k.create(core+"/secrets", "{metadata: {name: environment}, stringData: {COURIERD_MYSQL: %q}}", testdb.MySQL(t))
	k.create(core+"/secrets", "{metadata: {name: certificates}}")
	ports := testprogram.FreePorts(t, 3)
	values := write(t.TempDir(), "values.yaml", fmt.Appendf(nil, `
imagePullSecrets: [pull]
etcd: [%q]
secrets: {signingKey: key, environment: environment, certificates: certificates}
files: {claim: files}
flags: {staff-rate: 2000000, trace-share: 0.5, cors-origin: [https://a.example, https://b.example]}
ports: {grpc: %s, http: %s, peer: %s}
service: {annotations: {team: dispatch}}
ingress:
  className: nginx
  http: {host: dispatch.example, tlsSecret: tls}
  grpc: {host: grpc.dispatch.example, tlsSecret: tls}
monitoring: {enabled: true, labels: {release: prometheus}}
podAnnotations: {team: dispatch}
nodeSelector: {pool: dispatch}
tolerations: [{key: dispatch, operator: Exists}]`, etcd, ports[0], ports[1], ports[2]))

	nodes, migration := release(t, k, "install", values, "courierd:old")
	checkSelectors(t, k, nodes, migration)
	checkIngresses(t, k)
	checkRules(t, k)
	upgraded, _ := release(t, k, "upgrade", values, "courierd:new")
	checkHandover(t, k.newPod(nodes, "127.0.0.2"), k.newPod(upgraded, "127.0.0.3"))
}

// release has Helm install or upgrade, and runs the migration for which it waits.
func release(t *testing.T, k *kubernetes, verb, values, image string) (nodes, migration workload) {
	cmd := helm(t, k.config, verb, "courierd", chart, "--values", values, "--set", "image="+image)
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	check(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	await(t, "the migration's job", func() bool {
		if len(ended) > 0 {
			t.Fatalf("Helm did not wait for a migration: %v", <-ended)
		}
		return k.call(http.MethodGet, migrationPath, nil, &migration) == nil
	})

	job := k.newPod(migration, "127.0.0.1")
	if said := job.run(job.Args...); !strings.Contains(said, "schema is at version") {
		t.Errorf("the migration said %q", said)
	}
	if made := must(os.ReadDir(job.root + "/data")); len(made) > 0 {
		t.Errorf("the migration did not use MySQL, and made %v", made)
	}
	nodesHaveTheImage := func() bool {
		err := k.call(http.MethodGet, deploymentPath, nil, &nodes)
		return err == nil && bytes.Contains(nodes.Spec.Template.Spec, []byte(image))
	}
	if nodesHaveTheImage() {
		t.Errorf("the nodes have %s before its migration has ended", image)
	}
	k.complete(migrationPath)
	check(t, <-ended)
	if !nodesHaveTheImage() {
		t.Fatalf("the nodes do not have %s", image)
	}
	return nodes, migration
}

// checkSelectors makes sure that callers, the budget and Prometheus find the nodes, and not the migration.
func checkSelectors(t *testing.T, k *kubernetes, nodes, migration workload) {
	selectors := map[string]map[string]string{"the service": k.service("courierd").Selector}
	for _, path := range []string{budgetPath, monitoringPath + "/podmonitors/courierd"} {
		var object struct {
			Spec struct {
				Selector struct{ MatchLabels map[string]string }
			}
		}
		k.get(path, &object)
		selectors[path] = object.Spec.Selector.MatchLabels
	}
	for name, selector := range selectors {
		if !selects(selector, nodes) || selects(selector, migration) {
			t.Errorf("%s selects %v", name, selector)
		}
	}
}

func selects(selector map[string]string, pods workload) bool {
	labels := pods.Spec.Template.Metadata.Labels
	both := maps.Clone(labels)
	maps.Copy(both, selector)
	return maps.Equal(both, labels)
}

type ingressPath struct {
	Path    string
	Backend struct {
		Service struct {
			Name string
			Port struct{ Name string }
		}
	}
}

// checkIngresses follows each path to a container's port. The API server takes a backend that leads nowhere.
func checkIngresses(t *testing.T, k *kubernetes) {
	type rule struct {
		Host string
		HTTP struct{ Paths []ingressPath }
	}
	var ingresses struct {
		Items []struct{ Spec struct{ Rules []rule } }
	}
	k.get(ingressesPath, &ingresses)
	got := map[string]string{}
	for _, ingress := range ingresses.Items {
		for _, rule := range ingress.Spec.Rules {
			for _, path := range rule.HTTP.Paths {
				backend := path.Backend.Service
				got[rule.Host+path.Path] = k.service(backend.Name).targetOf(backend.Port.Name)
			}
		}
	}
	want := map[string]string{
		"dispatch.example/":        "http",
		"dispatch.example/metrics": "no pod",
		"grpc.dispatch.example/":   "grpc",
	}
	if !maps.Equal(got, want) {
		t.Errorf("the ingresses lead to %v", got)
	}
}

func checkRules(t *testing.T, k *kubernetes) {
	var want any
	check(t, yaml.Unmarshal(must(os.ReadFile(chart+"/alerts.yml")), &want))
	var installed struct{ Spec any }
	k.get(monitoringPath+"/prometheusrules/courierd", &installed)
	if !reflect.DeepEqual(installed.Spec, want) {
		t.Errorf("the installed rules are %v", installed.Spec)
	}
}

type cluster struct {
	AnsweringNodeID string
	Nodes           []clusterNode
	Owners          []struct{ NodeID string }
}

type clusterNode struct {
	PeerAddress string
	Linked      bool
}

// checkHandover replaces one pod by another, as a rolling update does.
func checkHandover(t *testing.T, old, replacement *pod) {
	process := old.start()
	token := old.run("token", "--role", "admin")
	const city = `{"id": "bogota", "timeZone": "America/Bogota", "currency": "COP"}`
	old.call(token, http.MethodPost, "/v1/cities", city, nil)
	viewOf := func(p *pod) (view cluster) {
		p.call(token, http.MethodGet, "/v1/cluster", "", &view)
		return view
	}
	ownsTheCity := func(p *pod) bool {
		view := viewOf(p)
		return len(view.Owners) == 1 && view.Owners[0].NodeID == view.AnsweringNodeID
	}
	await(t, "an owner", func() bool { return ownsTheCity(old) })

	replacement.start()
	await(t, "a link to the old pod's own address", func() bool {
		return slices.Contains(viewOf(replacement).Nodes, clusterNode{PeerAddress: old.address("peer"), Linked: true})
	})
	check(t, process.Process.Signal(syscall.SIGTERM))
	check(t, process.Wait())
	await(t, "the handover", func() bool { return ownsTheCity(replacement) })
	replacement.run("audit")
}
