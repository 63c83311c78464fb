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

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/internal/version"
)

type commands struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Demo    demoCommand    `cmd:""`
	Serve   serveCommand   `cmd:""`
	Token   tokenCommand   `cmd:""`
	Replay  replayCommand  `cmd:""`
	Sim     simCommand     `cmd:""`
	Routes  routesCommand  `cmd:""`
	Export  exportCommand  `cmd:""`
	Audit   auditCommand   `cmd:""`
	Migrate migrateCommand `cmd:""`
	Copy    copyCommand    `cmd:""`
	Backup  backupCommand  `cmd:""`
	Restore restoreCommand `cmd:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one kills.
	context.AfterFunc(ctx, stop)
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parser := kong.Must(&commands{}, options(ctx)...)
	given := findSecrets(os.Args[1:], os.Environ())
	chosen, err := parser.Parse(os.Args[1:])
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok {
		problem := given.hide(strings.TrimSuffix(err.Error(), "."))
		// Nothing says what a stray argument is, and it may be half of a name and a password.
		if wrong.Context.Selected() != nil && strings.HasPrefix(problem, "unexpected argument") {
			problem = "an argument follows no flag; put quotes round a value that has spaces"
		}
		parser.Errorf("%v; see %s --help", problem, commandOf(wrong))
		os.Exit(2)
	}
	if err == nil {
		err = chosen.Run()
	}
	if err != nil {
		parser.Fatalf("%s", strings.ReplaceAll(given.hide(err.Error()), "\n", "; "))
	}
}

func commandOf(wrong *kong.ParseError) string {
	if command := wrong.Context.Selected(); command != nil {
		return "courierd " + command.Name
	}
	return "courierd"
}

func options(ctx context.Context) []kong.Option {
	roles := lists.Map(access.TokenRoles(), func(role access.Role) string { return string(role) })
	return []kong.Option{
		kong.Name("courierd"),
		kong.Description("A dispatch server for same-city delivery. To see it work, run: courierd demo"),
		kong.Vars{"version": "courierd " + version.String(), "roles": strings.Join(roles, ",")},
		kong.DefaultEnvars("COURIERD"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.PostBuild(addHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	}
}

type dataFlags struct {
	Data string `default:"courierd-data" placeholder:"DIR"`
}

type keyFlags struct {
	dataFlags
	KeyFile string `placeholder:"FILE"`
}

func (f keyFlags) keyPath() string {
	if f.KeyFile != "" {
		return f.KeyFile
	}
	return filepath.Join(f.Data, "token.key")
}

type databaseFlags struct {
	MySQL   string `name:"mysql" placeholder:"DSN"`
	MySQLCA string `name:"mysql-ca" placeholder:"FILE"`
}

type addressFlags struct {
	GRPCAddr string `name:"grpc-addr" default:"127.0.0.1:7420" placeholder:"HOST:PORT"`
	HTTPAddr string `name:"http-addr" default:"127.0.0.1:7421" placeholder:"HOST:PORT"`
}

type outputFlags struct {
	JSON bool `name:"json"`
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

func signFor(key token.Key, role access.Role, subject, city string) (string, error) {
	expiry := token.ExpiryAfter(token.DefaultTTL)
	return key.Sign(access.Principal{Role: role, Subject: subject, City: city, ExpireTime: expiry})
}
