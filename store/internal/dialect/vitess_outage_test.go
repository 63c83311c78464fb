package dialect

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
)

func fromVitess(number uint16, message string) error {
	return &mysql.MySQLError{Number: number, Message: "target: courierd.-80.primary: " + message}
}

var resharding = fromVitess(1105, "current keyspace is being resharded")

func TestOnlyVitessOwnWordsMakeARefusal(t *testing.T) {
	const fromTablet = "vttablet: rpc error: code = "
	for failure, want := range map[error]bool{
		resharding: true,
		fromVitess(1105, fromTablet+"FailedPrecondition desc = disallowed due to rule: enforce denied tables"): true,
		fromVitess(1290, fromTablet+"Code(17) desc = running with the --read-only option"):                     true,
		fromVitess(2002, fromTablet+"Unavailable desc = net.Dial failed"):                                      true,

		fromVitess(1105, "plan includes scatter"):                                              false,
		fromVitess(1406, fromTablet+`InvalidArgument: Sql: "insert 'primary is not serving'"`): false,
		fromVitess(1062, "Duplicate entry 'primary is not serving'"):                           false,
		&mysql.MySQLError{Number: 1290, Message: "running with the --read-only option"}:        false,
	} {
		if isRefusal(failure) != want {
			t.Errorf("%v: want %v", failure, want)
		}
	}
}

func TestOnlyABriefRefusalIsRiddenOut(t *testing.T) {
	now := time.Now()
	shard := &vitessShard{outage: outage{clock: func() time.Time { return now }}}
	// Each attempt takes a second.
	attemptsUntil := func(servesFrom int, failure error) (attempts int, err error) {
		find := func(context.Context) (*vitessShard, error) { return shard, nil }
		err = rideOut(t.Context(), find, func(*vitessShard) error {
			now = now.Add(time.Second)
			attempts++
			if attempts >= servesFrom {
				return nil
			}
			return failure
		})
		return attempts, err
	}
	for _, step := range []struct {
		name                 string
		calm                 time.Duration
		servesFrom, attempts int
		failure              error
		down                 bool
	}{
		{"a cut-over", 0, 4, 4, resharding, false},
		{"an outage", time.Minute, 100, 5, resharding, true},
		{"the same outage", 0, 100, 1, resharding, true},
		{"a later cut-over", time.Minute, 4, 4, resharding, false},
		{"a commit that may have been stored", time.Minute, 2, 1, errors.Join(ErrCommitting, resharding), true},
	} {
		now = now.Add(step.calm)
		attempts, err := attemptsUntil(step.servesFrom, step.failure)
		if attempts != step.attempts || ShardDown(err) != step.down || Unavailable(err) != step.down {
			t.Errorf("%s: %d attempts, and then %v", step.name, attempts, err)
		}
	}
}
