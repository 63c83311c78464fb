// Command courierd is a dispatch server for same-city delivery.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/internal/version"
)

type commands struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Demo   demoCommand   `cmd:"" help:"Run a generated city with simulated couriers, to try the API."`
	Serve  serveCommand  `cmd:"" help:"Run the server."`
	Token  tokenCommand  `cmd:"" help:"Print a token for a role."`
	Replay replayCommand `cmd:"" help:"Play a recorded day against a running server."`
	Sim    simCommand    `cmd:"" help:"Play a day on a virtual clock, to compare planners, settings and fleets."`
	Export exportCommand `cmd:"" help:"Write one of a city's days, and its settings, for sim and replay."`
	Audit  auditCommand  `cmd:"" help:"Check the stored data against the guarantees. Exits with 1 on any violation."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one kills.
	context.AfterFunc(ctx, stop)
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parser := kong.Must(&commands{}, options(ctx)...)
	chosen, err := parser.Parse(os.Args[1:])
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok {
		parser.Errorf("%v; see %s --help", strings.TrimSuffix(err.Error(), "."), commandOf(wrong))
		os.Exit(2)
	}
	if err == nil {
		err = chosen.Run()
	}
	if err != nil {
		parser.Fatalf("%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
}

func commandOf(wrong *kong.ParseError) string {
	if command := wrong.Context.Selected(); command != nil {
		return "courierd " + command.Name
	}
	return "courierd"
}

func options(ctx context.Context) []kong.Option {
	return []kong.Option{
		kong.Name("courierd"),
		kong.Description("A dispatch server for same-city delivery. To see it work, run: courierd demo"),
		kong.Vars{"version": "courierd " + version.String()},
		kong.DefaultEnvars("COURIERD"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	}
}

type dataFlags struct {
	Data string `default:"courierd-data" placeholder:"DIR" help:"Folder of the signing key and the SQLite database. Default: ${default}."`
}

type keyFlags struct {
	dataFlags
	KeyFile string `placeholder:"FILE" help:"The signing key, made if it is missing. Default: token.key in the data folder."`
}

func (f keyFlags) keyPath() string {
	if f.KeyFile != "" {
		return f.KeyFile
	}
	return filepath.Join(f.Data, "token.key")
}

type databaseFlags struct {
	MySQL   string `name:"mysql" placeholder:"DSN" help:"Use MySQL in place of SQLite: user:password@tcp(host:3306)/courierd."`
	MySQLCA string `name:"mysql-ca" placeholder:"FILE" help:"Reach MySQL over TLS, trusting the PEM certificates in this file."`
}

type addressFlags struct {
	GRPCAddr string `name:"grpc-addr" default:"127.0.0.1:7420" placeholder:"HOST:PORT" help:"Where to serve gRPC. Default: ${default}."`
	HTTPAddr string `name:"http-addr" default:"127.0.0.1:7421" placeholder:"HOST:PORT" help:"Where to serve REST. Default: ${default}."`
}

type outputFlags struct {
	JSON bool `name:"json" help:"Print the result as one JSON object."`
}

// print writes a command's result, which is all that goes to standard output.
func (f outputFlags) print(result fmt.Stringer) error {
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Println(result)
	return err
}

func newLog(level slog.Level, format string) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func signFor(key token.Key, role token.Role, subject, city string) (string, error) {
	return key.Sign(token.Identity{Role: role, Subject: subject, City: city, ExpireTime: token.ExpiryAfter(token.DefaultTTL)})
}
