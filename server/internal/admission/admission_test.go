package admission

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

// These tests run on a virtual clock, which a sleep moves on at once.

func TestCallersWhoWaitTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, admitted := NewGate(1, 0), make(chan string)
		_ = gate.Enter(t.Context(), "loop")
		for _, caller := range []string{"loop", "loop", "loop", "other"} {
			go func() {
				if gate.Enter(t.Context(), caller) == nil {
					admitted <- caller
				}
			}()
			synctest.Wait()
		}
		var order []string
		inside := "loop"
		for range 4 {
			gate.Leave(inside)
			inside = <-admitted
			order = append(order, inside)
		}
		if !slices.Equal(order, []string{"loop", "other", "loop", "loop"}) {
			t.Errorf("they went in as %v", order)
		}
	})
}

func TestOneCallersSlowCallsShutNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(4, 1)
		for range 10 {
			go func() { _ = gate.Enter(t.Context(), "loop") }()
		}
		time.Sleep(2 * standingWait)
		synctest.Wait()
		if gate.inside != 4 || !gate.Standing() || gate.Crowded() {
			t.Errorf("one caller has left the gate as %+v", gate)
		}
		for range 3 {
			if err := gate.Enter(t.Context(), "other"); err != nil {
				t.Fatal(err)
			}
			gate.Leave("other")
		}
	})
}

func TestAFullQueueShedsFromWhoeverFilledIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, answers := NewGate(0, 0), make(chan string, maxWaiting+1)
		for _, caller := range append(slices.Repeat([]string{"loop"}, maxWaiting), "other") {
			if caller == "other" {
				synctest.Wait()
			}
			go func() { answers <- caller + " " + string(refusal.ReasonOf(gate.Enter(t.Context(), caller))) }()
		}
		synctest.Wait()
		if len(answers) != 1 || <-answers != "loop OVERLOADED" {
			t.Error("the one call too many was not the loop's")
		}
		time.Sleep(burstWait)
		synctest.Wait()
		if len(answers) != maxWaiting || gate.Standing() {
			t.Errorf("only %d gave up waiting", len(answers))
		}
	})
}

// longestWait sends calls to a gate that serves 100 a second, and returns how it went for those let in.
func longestWait(t *testing.T, gate *Gate, calls int, apart time.Duration) (longest time.Duration, served int) {
	var mu sync.Mutex
	var running sync.WaitGroup
	for range calls {
		running.Go(func() {
			arrived := time.Now()
			if gate.Enter(t.Context(), "shop") != nil {
				return
			}
			defer gate.Leave("shop")
			mu.Lock()
			longest, served = max(longest, time.Since(arrived)), served+1
			mu.Unlock()
			time.Sleep(10 * time.Millisecond)
		})
		time.Sleep(apart)
	}
	running.Wait()
	return longest, served
}

func TestSheddingEarlyKeepsAnOverloadsWaitsShortAndStillTakesABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const threeTimesTooFast = 10 * time.Millisecond / 3
		late, servedLate := longestWait(t, NewGate(1, 0), 1500, threeTimesTooFast)
		early, servedEarly := longestWait(t, NewGate(1, 0).SheddingEarly(), 1500, threeTimesTooFast)
		if early > late/3 || servedEarly < servedLate*99/100 {
			t.Errorf("%d waited up to %v, and with early shedding %d up to %v", servedLate, late, servedEarly, early)
		}
		if _, served := longestWait(t, NewGate(1, 0).SheddingEarly(), 250, 0); served != 250 {
			t.Errorf("%d of a burst of 250 were served", served)
		}
	})
}

func TestRandomCallsNeverOverfillAGateOrLoseItsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, gate := rand.New(rand.NewPCG(1, 2)), NewGate(2, 1)
		var inside, shed atomic.Int64
		var calls sync.WaitGroup
		for range 3000 {
			tick := func(most int) time.Duration { return time.Duration(random.IntN(most)) * 10 * time.Millisecond }
			ctx, cancel := context.WithTimeout(t.Context(), tick(200))
			caller, length := string(rune('a'+random.IntN(5))), tick(20)
			calls.Go(func() {
				defer cancel()
				if gate.Enter(ctx, caller) != nil {
					shed.Add(1)
					return
				}
				if inside.Add(1) > 3 {
					t.Error("four are inside")
				}
				time.Sleep(length)
				inside.Add(-1)
				gate.Leave(caller)
			})
			time.Sleep(tick(3))
		}
		calls.Wait()
		if gate.inside != 0 || len(gate.insideOf)+len(gate.turns)+len(gate.queues) > 0 || shed.Load() == 0 {
			t.Errorf("%d were shed, and the gate is left as %+v", shed.Load(), gate)
		}
	})
}

func TestARateIsEachCallersOwnAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rates := NewRates(2)
		taken := func(caller string, stream bool) (count int) {
			for rates.Take(caller, stream) == nil {
				count++
			}
			return count
		}
		got := []int{taken("a", false), taken("b", true)}
		time.Sleep(time.Second)
		got = append(got, taken("a", false))
		time.Sleep(time.Minute)
		rates.EndStream("b")
		got = append(got, taken("b", true), len(rates.callers))
		if !slices.Equal(got, []int{10, 10, 2, 1, 1}) {
			t.Errorf("got %v", got)
		}
	})
}
