//go:build unix

// Command drill runs a cluster of real processes on loopback, breaks it in a seeded
// order, and checks that nothing was lost or done twice.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/courierd/courierd/internal/lab/drill"
	"github.com/courierd/courierd/internal/lab/vtcombo"
)

type flags struct {
	For         time.Duration `default:"3m" placeholder:"DURATION" help:"${for} Default: ${default}."`
	Seed        uint64        `default:"1" placeholder:"N" help:"${seed} Default: ${default}."`
	Couriers    int           `default:"500" placeholder:"N" help:"${couriers} Default: ${default}."`
	Courierd    string        `type:"existingfile" placeholder:"FILE" help:"${courierd}"`
	UpgradeFrom string        `type:"existingfile" placeholder:"FILE" help:"${upgrade_from}"`
	Shards      int           `placeholder:"N" help:"${shards}"`
	Keep        bool          `help:"${keep}"`
	JSON        bool          `name:"json" help:"${json}"`
}

const description = "Breaks a cluster of three courierd nodes, MySQL and etcd on loopback. It needs mysqld, " +
	"etcd and etcdctl on the PATH."

var helpTexts = kong.Vars{
	"for":          "How long to go on injecting faults. Each kind gets a turn in about three minutes.",
	"seed":         "Chooses the order of the faults, and what couriers and merchants do.",
	"couriers":     "Shared between two cities.",
	"courierd":     "The binary to drill. Default: one built from this module.",
	"upgrade_from": "Start on this older binary, and first upgrade each node.",
	"shards":       "Run on Vitess with so many shards, such as 2. It needs vtcombo on the PATH: see task vitess.",
	"keep":         "Keep the logs and the database, as a failed drill does.",
	"json":         "Print the result as one JSON object.",
}

func main() {
	var given flags
	parsed := kong.Parse(&given, kong.Name("drill"), kong.Description(description), helpTexts)
	parsed.FatalIfErrorf(given.run())
}

func (f flags) run() error {
	if f.For <= 0 || f.Couriers < 20 {
		return errors.New("--for must be more than zero, and --couriers at least 20")
	}
	// With an odd number, the two cities would share the middle shard.
	if f.Shards < 0 || f.Shards > vtcombo.MaxShards || f.Shards%2 != 0 {
		return fmt.Errorf("--shards must be an even number from 2 to %d", vtcombo.MaxShards)
	}
	if f.Shards > 0 && f.UpgradeFrom != "" {
		return errors.New("--shards cannot go with --upgrade-from, since no release runs on Vitess")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Dying of a closed pipe would leave the servers running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	result, err := drill.Run(ctx, drill.Config{
		For:         f.For,
		Seed:        f.Seed,
		Couriers:    f.Couriers,
		Courierd:    f.Courierd,
		UpgradeFrom: f.UpgradeFrom,
		Shards:      f.Shards,
		Keep:        f.Keep,
		Timeline:    os.Stderr,
	})
	if err != nil {
		return err
	}
	if f.JSON {
		err = json.NewEncoder(os.Stdout).Encode(result)
	} else {
		_, err = fmt.Println(result)
	}
	if err == nil && result.Violations > 0 {
		return errors.New("the cluster broke a guarantee")
	}
	return err
}
