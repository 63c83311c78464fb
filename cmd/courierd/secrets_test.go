package main

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each of these holds the secret, or a part of one that a parser would cut at its punctuation.
var secretValues = []string{
	"amqp://app:Hunter2x@127.0.0.1:1/",
	"amqp://app:Hunter2x/%zz@127.0.0.1:1/",
	"app:Hunter2x@tcp(127.0.0.1:1)/orders",
	"app:Hunter2x",
	"htps://127.0.0.1:1/robot/send?access_token=Hunter2x",
	"127.0.0.1:1/open-apis/bot/v2/hook/Hunter2x",
	"https://key:Hunter2x\"@127.0.0.1:1/bucket",
	"SECHunter2xHunter2xHunter2x",
}

func requireNoSecret(t *testing.T, p *process) {
	t.Helper()
	if said := p.said.String(); said == "" || strings.Contains(strings.ToLower(said), "hunter2x") {
		t.Errorf("%v said %q", p.Args[1:], said)
	}
}

func TestNoSecretIsQuotedByAServerThatCannotStart(t *testing.T) {
	t.Parallel()
	const loopback = "127.0.0.1:0"
	// The key's file is also given as the data folder, which stops any start that gets that far.
	const key = "COURIERD_KEY_FILE=token.key"
	flags := [][]string{
		{"--tls-key=key.pem", "--tls-cert"},
		{"--mysql=x/y", "--etcd=127.0.0.1:1", "--etcd-ca"},
		{"--mysql=x/y", "--etcd=127.0.0.1:1", "--advertise-addr"},
		{"--jwt-issuer=i", "--jwt-audience=a", "--jwks-url"},
		{"--map-style"},
	}
	for i, value := range secretValues {
		for _, given := range [][]string{flags[i%len(flags)], flags[(i+1)%len(flags)]} {
			args := []string{"serve", "--data=token.key", "--grpc-addr", loopback, "--http-addr", loopback}
			p := launch(t, []string{key}, slices.Concat(args, given, []string{value})...)
			p.finish(1)
			requireNoSecret(t, p)
		}
	}
}

func TestNoSecretIsQuotedFromAWrongCommandLine(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{secretValues[0]},
		{"serve", secretValues[1]},
		{"serve", "--etcd-user", "app", "Hunter2x"},
		{"serve", "--amq=" + secretValues[0]},
		{"serve", "--staff-rate", secretValues[2]},
		{"serve", "--auth-timeout", secretValues[3]},
		{"serve", "--log-level", secretValues[4]},
		{"token", "--role", secretValues[7]},
	} {
		p := launch(t, nil, args...)
		p.finish(2)
		requireNoSecret(t, p)
	}
}

func TestNoSecretReachesTheLog(t *testing.T) {
	t.Parallel()
	env := []string{"COURIERD_DATA=" + secretValues[0]}
	p := launch(t, env, "serve", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0",
		"--jwks-url", "http://127.0.0.1:1/keys?key=Hunter2x", "--jwt-issuer", "idp", "--jwt-audience", "courierd")
	p.await(`serving grpc=127\.0\.0\.1:\d+`)
	requireNoSecret(t, p)
}

func TestOnlySecretsAreHidden(t *testing.T) {
	const pem = "-----BEGIN EC PRIVATE KEY-----\nHunter2x\n-----END EC PRIVATE KEY-----"
	for _, c := range []struct{ arg, text, want string }{
		{"--grpc-addr=root:Hunter2x", "lookup tcp/Hunter2x: unknown port", "lookup tcp/…: unknown port"},
		{"amqp://app:1234/Hunter2x@mq", "dial tcp app:1234: refused", "dial tcp app:…: refused"},
		{"amqp://guest:guest@mq", "guests are at amqp://guest:guest@mq", "guests are at amqp://…:…@mq"},
		{"--alert-secret=open-sesame", "not open-sesame", "not …"},
		{"--tls-key=" + pem, "open " + pem + ": no such file", "open …: no such file"},
		{pem, "but got " + strconv.Quote(pem), `but got "…"`},
		{"--grpc-addr=localhost:7420", "listen localhost:7420", "listen localhost:7420"},
		{"app:Hunter2x@tcp(primary:3306)/courierd", "courierd Hunter2x primary:3306", "courierd … primary:3306"},
		{"app:a@Hunter2x@tcp(db:3306)/orders?key=sesame", "Hunter2x, sesame, db:3306/orders", "…, …, db:3306/orders"},
		{"app:open@Hunter2x", "not Hunter2x", "not …"},
		{"[::1]:7420", "listen [::1]:7420", "listen [::1]:7420"},
		{"http://etcd-1:2379,http://etcd-2:2379", "http://etcd-2:2379 is down", "http://etcd-2:2379 is down"},
		{`C:\courierd\data`, `SQLite in C:\courierd\data`, `SQLite in C:\courierd\data`},
		{"/var/lib/courierd-2026", "SQLite in /var/lib/courierd-2026", "SQLite in /var/lib/courierd-2026"},
	} {
		if got := findSecrets([]string{c.arg}, nil).hide(c.text); got != c.want {
			t.Errorf("with %s, %q became %q", c.arg, c.text, got)
		}
	}
}
