//go:build linux

package helm

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testprogram"
)

const (
	namespace = "dispatch"
	core      = "/api/v1/namespaces/" + namespace
)

// kubernetes is a real API server with no controllers and no kubelet. It checks and keeps objects, and runs nothing.
type kubernetes struct {
	t          *testing.T
	url, token string
	config     string
	client     *http.Client
}

func startEtcd(t *testing.T) (url string) {
	testdb.Require(t, "etcd", "install conda-forge's etcd")
	ports := testprogram.FreePorts(t, 2)
	url, peers := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	testprogram.Launch(t, nil, "etcd", "--data-dir="+t.TempDir(), "--unsafe-no-fsync",
		"--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	return url
}

// startKubernetes returns one whose namespace admits only pods that meet the restricted security standard.
func startKubernetes(t *testing.T, etcd string) *kubernetes {
	testdb.Require(t, "kube-apiserver", "install conda-forge's kubernetes-server")
	dir, port := t.TempDir(), testprogram.FreePorts(t, 1)[0]
	k := &kubernetes{t: t, url: "https://127.0.0.1:" + port, token: rand.Text()}
	key := must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	keyFile := write(dir, "accounts.key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}))
	tokenFile := write(dir, "tokens.csv", []byte(k.token+",admin,admin,system:masters\n"))
	testprogram.Launch(t, nil, "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24", "--token-auth-file="+tokenFile,
		"--service-account-issuer="+k.url, "--service-account-key-file="+keyFile,
		"--service-account-signing-key-file="+keyFile, "--disable-admission-plugins=ServiceAccount")

	certificate, trusted := filepath.Join(dir, "apiserver.crt"), x509.NewCertPool()
	k.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	await(t, "the API server", func() bool {
		text, _ := os.ReadFile(certificate) // The server writes it as it starts.
		return trusted.AppendCertsFromPEM(text) && k.call(http.MethodGet, "/readyz", nil, nil) == nil
	})
	k.config = write(dir, "kubeconfig", fmt.Appendf(nil, `
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
current-context: test`, k.url, certificate, k.token, namespace))
	k.create("/api/v1/namespaces",
		"metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}", namespace)
	return k
}

// define stands in for one of the Prometheus Operator's kinds, and takes any fields.
func (k *kubernetes) define(kind string) {
	plural := strings.ToLower(kind) + "s"
	k.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", `
metadata: {name: %[1]s.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {plural: %[1]s, kind: %[2]s}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`, plural, kind)
	await(k.t, kind, func() bool {
		return k.call(http.MethodGet, "/apis/monitoring.coreos.com/v1/"+plural, nil, nil) == nil
	})
}

func (k *kubernetes) call(method, path string, body []byte, answer any) error {
	request := must(http.NewRequestWithContext(k.t.Context(), method, k.url+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+k.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	return send(k.client, request, answer)
}

func (k *kubernetes) get(path string, answer any) {
	k.t.Helper()
	check(k.t, k.call(http.MethodGet, path, nil, answer))
}

// create takes an object as a format for YAML.
func (k *kubernetes) create(path, format string, args ...any) {
	k.t.Helper()
	check(k.t, k.call(http.MethodPost, path, must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))), nil))
}

type serviceSpec struct {
	Selector map[string]string
	Ports    []struct {
		Name       string
		TargetPort any
	}
}

func (k *kubernetes) service(name string) serviceSpec {
	var service struct{ Spec serviceSpec }
	k.get(core+"/services/"+name, &service)
	return service.Spec
}

// targetOf returns the container's port to which one of the service's leads.
func (s serviceSpec) targetOf(portName string) string {
	for _, port := range s.Ports {
		if port.Name == portName && len(s.Selector) > 0 {
			return fmt.Sprint(port.TargetPort)
		}
	}
	return "no pod"
}

// complete tells the API server that a job has succeeded, as its controller would.
func (k *kubernetes) complete(job string) {
	k.t.Helper()
	status := fmt.Appendf(nil, `{"status": {"succeeded": 1, "startTime": %[1]q, "completionTime": %[1]q, "conditions": [
		{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`,
		time.Now().Format(time.RFC3339))
	check(k.t, k.call(http.MethodPatch, job+"/status", status, nil))
}

// helm returns a command that knows no cluster but the one in config, which may be an empty file.
func helm(t *testing.T, config string, args ...string) *exec.Cmd {
	testdb.Require(t, "helm", "install conda-forge's kubernetes-helm")
	cmd := exec.CommandContext(t.Context(), "helm", args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + config}
	return cmd
}

// send fails on any status but a success, and decodes the body into answer unless that is nil.
func send(client *http.Client, request *http.Request, answer any) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", request.Method, request.URL.Path, response.Status, body)
	}
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(body, answer)
}

func await(t *testing.T, what string, passes func() bool) {
	t.Helper()
	giveUp := time.Now().Add(2 * time.Minute)
	for !passes() {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func write(dir, name string, text []byte) (path string) {
	path = filepath.Join(dir, name)
	must(0, os.WriteFile(path, text, 0o600))
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
