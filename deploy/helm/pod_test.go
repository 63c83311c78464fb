//go:build linux

package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// workload is a Deployment or a Job.
type workload struct {
	Spec struct {
		Template struct {
			Metadata struct{ Labels map[string]string }
			Spec     json.RawMessage
		}
	}
}

type podSpec struct {
	Containers []container
	Volumes    []struct {
		Name   string
		Secret *struct{ SecretName string }
	}
}

type container struct {
	Args    []string
	EnvFrom []struct{ SecretRef struct{ Name string } }
	Env     []struct {
		Name, Value string
		ValueFrom   struct {
			FieldRef     struct{ FieldPath string }
			SecretKeyRef struct{ Name, Key string }
		}
	}
	VolumeMounts []struct{ Name, MountPath string }
	Ports        []struct {
		Name          string
		ContainerPort int
	}
	StartupProbe, LivenessProbe, ReadinessProbe probe
}

type probe struct{ HTTPGet struct{ Path, Port string } }

// pod does a kubelet's work with no container. It has a loopback address for a network, and a folder for a disk.
type pod struct {
	container
	t        *testing.T
	ip, root string
	env      []string
}

// newPod has the API server admit a pod of the workload, and then prepares its files and variables.
func (k *kubernetes) newPod(of workload, ip string) *pod {
	var created struct{ Spec podSpec }
	body := fmt.Appendf(nil, `{"metadata": {"generateName": "pod-"}, "spec": %s}`, of.Spec.Template.Spec)
	check(k.t, k.call(http.MethodPost, core+"/pods", body, &created))
	p := &pod{container: created.Spec.Containers[0], t: k.t, ip: ip, root: k.t.TempDir()}
	k.mountVolumes(p, created.Spec)
	k.setVariables(p)
	return p
}

func (k *kubernetes) secret(name string) map[string][]byte {
	var secret struct{ Data map[string][]byte }
	k.get(core+"/secrets/"+name, &secret)
	return secret.Data
}

func (k *kubernetes) mountVolumes(p *pod, spec podSpec) {
	for _, mount := range p.VolumeMounts {
		dir := filepath.Join(p.root, mount.MountPath)
		check(k.t, os.MkdirAll(dir, 0o700))
		for _, volume := range spec.Volumes {
			if volume.Name != mount.Name || volume.Secret == nil {
				continue
			}
			for name, text := range k.secret(volume.Secret.SecretName) {
				write(dir, name, text)
			}
		}
	}
}

func (k *kubernetes) setVariables(p *pod) {
	for _, source := range p.EnvFrom {
		for name, value := range k.secret(source.SecretRef.Name) {
			p.env = append(p.env, name+"="+string(value))
		}
	}
	for _, variable := range p.Env {
		value := variable.Value
		switch from := variable.ValueFrom; {
		case from.FieldRef.FieldPath == "status.podIP":
			value = p.ip
		case from.SecretKeyRef.Name != "":
			value = string(k.secret(from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
		case strings.HasPrefix(value, "/"):
			value = filepath.Join(p.root, value)
		}
		p.env = append(p.env, variable.Name+"="+value)
	}
}

// command returns courierd as it would run in the pod.
func (p *pod) command(args ...string) *exec.Cmd {
	// An address with no host is all of the pod's, which are just the one.
	replacements := []string{"-addr=:", "-addr=" + p.ip + ":"}
	for _, variable := range p.env {
		name, value, _ := strings.Cut(variable, "=")
		replacements = append(replacements, "$("+name+")", value)
	}
	cmd := exec.CommandContext(p.t.Context(), os.Getenv("COURIERD"))
	for _, arg := range args {
		cmd.Args = append(cmd.Args, strings.NewReplacer(replacements...).Replace(arg))
	}
	cmd.Env, cmd.Dir = p.env, p.root
	return cmd
}

// run returns the standard output of a command that must succeed.
func (p *pod) run(args ...string) string {
	p.t.Helper()
	var log bytes.Buffer
	cmd := p.command(args...)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%v: %v\n%s", args, err, &log)
	}
	return strings.TrimSpace(string(out))
}

// start runs the container's own command, and waits for each of its probes to pass.
func (p *pod) start() *exec.Cmd {
	p.t.Helper()
	cmd := p.command(p.Args...)
	cmd.Stdout, cmd.Stderr = p.t.Output(), p.t.Output()
	check(p.t, cmd.Start())
	p.t.Cleanup(func() { _ = cmd.Wait() })
	for _, probe := range []probe{p.StartupProbe, p.ReadinessProbe, p.LivenessProbe} {
		url := "http://" + p.address(probe.HTTPGet.Port) + probe.HTTPGet.Path
		request := must(http.NewRequest(http.MethodGet, url, nil))
		await(p.t, url, func() bool { return send(http.DefaultClient, request, nil) == nil })
	}
	return cmd
}

func (p *pod) address(portName string) string {
	p.t.Helper()
	for _, port := range p.Ports {
		if port.Name == portName {
			return fmt.Sprintf("%s:%d", p.ip, port.ContainerPort)
		}
	}
	p.t.Fatalf("the container has no port %q", portName)
	return ""
}

// call uses the REST API of the pod's node.
func (p *pod) call(token, method, path, body string, answer any) {
	p.t.Helper()
	request := must(http.NewRequest(method, "http://"+p.address("http")+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	check(p.t, send(http.DefaultClient, request, answer))
}
