//go:build unix

// Command bench measures a real courierd process on loopback, and gives Redis and Tile38
// the same work in the same run.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/courierd/courierd/internal/lab/bench"
)

type flags struct {
	Quick    bool     `help:"${quick}"`
	MySQL    string   `name:"mysql" placeholder:"DSN" help:"${mysql}"`
	Redis    string   `placeholder:"HOST:PORT" help:"${redis}"`
	Tile38   string   `name:"tile38" placeholder:"HOST:PORT" help:"${tile38}"`
	Only     []string `enum:"${parts}" placeholder:"PART" help:"${only}"`
	Courierd string   `type:"existingfile" placeholder:"FILE" help:"${courierd}"`
	Against  string   `type:"existingfile" placeholder:"BINARY" help:"${against}"`
	Profiles string   `type:"existingdir" placeholder:"DIR" help:"${profiles}"`
	JSON     bool     `name:"json" help:"${json}"`
}

const description = "Measures courierd on loopback. It exits with 1 on a wrong answer, and not on a missed target."

const parts = "positions,memory,orders,against,reconnect,soak,history"

var helpTexts = kong.Vars{
	"quick": "End within three minutes: shorter runs, no soak and no history.",
	"mysql": "A MySQL in which to make, and drop, databases named courierd_bench_*. Default: " +
		"SQLite, and no history.",
	"redis":    "A Redis on loopback, with maxclients over 10,100. One key is made and removed.",
	"tile38":   "A Tile38 on loopback. One key is made and removed.",
	"parts":    parts,
	"only":     "Run only these: " + parts + ".",
	"against":  "An earlier courierd, which gets the same orders in alternating rounds. It adds to the time.",
	"courierd": "The binary to measure. Default: one built from this module.",
	"profiles": "Write courierd's CPU profile of each measurement here. It adds to the figures.",
	"json":     "Print the result as one JSON object.",
}

func main() {
	var given flags
	parsed := kong.Parse(&given, kong.Name("bench"), kong.Description(description), helpTexts)
	parsed.FatalIfErrorf(given.run())
}

func (f flags) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Dying of a closed pipe would leave the server running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Collecting its own garbage would stall the load, and take the server's cores.
	debug.SetGCPercent(400)
	size := bench.Full
	if f.Quick {
		size = bench.Quick
	}
	figures, err := bench.Run(ctx, bench.Config{
		Size:     size,
		MySQL:    f.MySQL,
		Redis:    f.Redis,
		Tile38:   f.Tile38,
		Only:     f.Only,
		Courierd: f.Courierd,
		Against:  f.Against,
		Profiles: f.Profiles,
		Progress: os.Stderr,
	})
	if err != nil {
		return err
	}
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(figures)
	}
	_, err = fmt.Print(figures)
	return err
}
