package dialect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	// A cut-over or a change of primary refuses statements for a moment, which calls wait out. After this long
	// they fail at once, since those that wait hold places in the node's queues that other cities need.
	cutOverLasts = 5 * time.Second
	retryPause   = 50 * time.Millisecond
)

var errShardDown = errors.New("the database's shard that holds this city is not serving")

// ShardDown reports whether a failure is that of one of Vitess's shards.
func ShardDown(err error) bool { return errors.Is(err, errShardDown) }

// outage is a stretch of time in which a shard has been refusing statements.
type outage struct {
	clock       func() time.Time
	mu          sync.Mutex
	first, last time.Time
}

// note takes in the refusal of a statement that was sent at some time.
func (o *outage) note(sent time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if sent.Sub(o.last) > calmFor {
		o.first = sent
	}
	o.last = o.clock()
}

// isLong reports whether one is under way that is too long for a cut-over.
func (o *outage) isLong() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.clock().Sub(o.last) <= calmFor && o.last.Sub(o.first) >= cutOverLasts
}

// rideOut makes an attempt again for as long as a cut-over may be what refuses it. A refused attempt
// must have changed nothing, unless its error is ErrCommitting.
func rideOut(ctx context.Context, find shardFinder, attempt func(*vitessShard) error) error {
	for {
		shard, err := find(ctx)
		if err != nil {
			return err
		}
		sent := shard.outage.clock()
		err = attempt(shard)
		wasCut := shard.silent.Load() && Unreachable(err)
		if !isRefusal(err) && !ShardDown(err) && !wasCut {
			return err
		}
		shard.outage.note(sent)
		if errors.Is(err, ErrCommitting) || shard.outage.isLong() {
			return fmt.Errorf("shard %s: %w", shard.name, asShardDown(err))
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func asShardDown(err error) error {
	if ShardDown(err) {
		return err
	}
	return fmt.Errorf("%w: %w", errShardDown, err)
}

// The numbers that a tablet's own client of MySQL gives, and vtgate passes on.
const (
	tabletCannotConnect     = 2002
	tabletCannotReachHost   = 2003
	tabletServerGone        = 2006
	tabletServerLost        = 2013
	vitessServerUnavailable = 3168
)

var vitessRefusalNumbers = []uint16{
	tabletCannotConnect, tabletCannotReachHost, tabletServerGone, tabletServerLost, vitessServerUnavailable,
}

// Vitess gives most of its own failures the number 1105, so only their words tell them apart.
var vitessRefusals = []string{
	// A split, a change of primary, and a move of tables.
	"current keyspace is being resharded", "destination shard is missing", "primary is not serving",
	"disallowed due to rule", "code = ClusterEvent", "code = Code(17)",
	// vtgate has given up holding the statement.
	"failed to automatically buffer",
	// The tablet is stopping, has stopped, or is no longer the primary.
	"operation not allowed in state", "wrong tablet type", "invalid tablet type", "no healthy tablet available",
	"inconsistent state detected", "code = Unavailable", "tx engine can't accept", "VT09031", "VT1400",
	// The transaction was on a tablet that has gone.
	"VT15001", "VT09032",
}

// isRefusal reports whether Vitess has turned a statement away because a shard is not serving it.
func isRefusal(err error) bool {
	if slices.Contains(vitessRefusalNumbers, mysqlNumber(err)) {
		return true
	}
	text := ownWords(err)
	// A primary is made read-only before another takes its place.
	if mysqlNumber(err) == mysqlReadOnly {
		return strings.Contains(text, "vttablet: ")
	}
	return slices.ContainsFunc(vitessRefusals, func(refusal string) bool { return strings.Contains(text, refusal) })
}

// isTooLarge reports whether a tablet has refused to hold a whole answer in memory.
func isTooLarge(err error) bool {
	text := strings.ToLower(ownWords(err))
	return strings.Contains(text, "row count exceeded") || strings.Contains(text, "message larger than max")
}

// ownWords returns a failure's message without what it quotes of the statement, which may hold users' text.
func ownWords(err error) string {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok || failure.Number == mysqlDuplicateKey {
		return ""
	}
	text, _, _ := strings.Cut(failure.Message, "Sql: ")
	return text
}
