package lease

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testetcd"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// syncUntil repeats Sync, as a node does, until its view passes a check.
func syncUntil(t *testing.T, k *Keeper, passes func(View) bool) View {
	t.Helper()
	for giveUp := time.After(time.Minute); ; {
		view, err := k.Sync(t.Context(), []byte("record"))
		if err == nil && passes(view) {
			return view
		}
		select {
		case <-k.Changed():
		case <-time.After(renewEvery):
		case <-giveUp:
			t.Fatalf("the view stayed %+v, %v", view, err)
		}
	}
}

func join(t *testing.T, server *testetcd.Server, node string) *Keeper {
	k := must(Open(Config{Endpoints: []string{server.URL}, Prefix: "/test/"}, node))
	t.Cleanup(k.Close)
	syncUntil(t, k, func(View) bool { return true })
	return k
}

func ownedBy(node string) func(View) bool {
	return func(v View) bool { return v.Owners["city"] == node }
}

func TestOneOfManyClaimsWinsAndOnlyItCanRelease(t *testing.T) {
	t.Parallel()
	server := testetcd.New(t, "")
	var claims sync.WaitGroup
	var wins atomic.Int64
	keepers := make(map[string]*Keeper)
	for i := range 5 {
		keepers[fmt.Sprint(i)] = join(t, server, fmt.Sprint(i))
	}
	for _, k := range keepers {
		claims.Go(func() {
			if must(k.Claim(t.Context(), Owner, "city")) {
				wins.Add(1)
			}
		})
	}
	claims.Wait()
	other := join(t, server, "other")
	must(0, other.Release(t.Context(), Owner, "city"))
	winner := keepers[syncUntil(t, other, func(View) bool { return true }).Owners["city"]]
	if wins.Load() != 1 || winner == nil {
		t.Fatalf("%d claims won, and the owner is %v", wins.Load(), winner)
	}
	must(0, winner.Release(t.Context(), Owner, "city"))
	syncUntil(t, other, ownedBy(""))
}

func TestALeaseThatHasEndedWinsNothingAndIsReplaced(t *testing.T) {
	t.Parallel()
	server := testetcd.New(t, "")
	k := join(t, server, "a")
	must(server.Client.Revoke(t.Context(), k.leaseID()))
	if won, err := k.Claim(t.Context(), Owner, "city"); won || err == nil {
		t.Errorf("a claim on a revoked lease: %v, %v", won, err)
	}
	view := syncUntil(t, k, ownedBy(""))
	if !view.Joined || len(view.Members) != 1 || !must(k.Claim(t.Context(), Owner, "city")) {
		t.Errorf("after the next Sync: %+v", view)
	}
}

func TestACityIsFreedWhenItsOwnerStopsRenewing(t *testing.T) {
	t.Parallel()
	server := testetcd.New(t, "")
	dying, living := join(t, server, "dying"), join(t, server, "living")
	must(dying.Claim(t.Context(), Owner, "city"))
	syncUntil(t, living, ownedBy("dying"))
	dying.lease.Store(0)
	if view := syncUntil(t, living, ownedBy("")); len(view.Members) != 1 || view.Members[0].ID != "living" {
		t.Errorf("the members are %+v", view.Members)
	}
}

func TestChangesAreHeardAfterEtcdHasLostItsHistory(t *testing.T) {
	t.Parallel()
	server := testetcd.New(t, "")
	k := join(t, server, "a")
	for i := range 50 {
		must(server.Client.Put(t.Context(), "/test/owners/city", fmt.Sprint(i)))
	}
	syncUntil(t, k, ownedBy("49"))
	server.Stop()
	server.StartEmpty()
	syncUntil(t, k, func(v View) bool { return len(v.Members) == 1 && len(v.Owners) == 0 })
	// A watch that still waited for the old revision would stay silent through 50 more.
	for puts, heard := 0, 0; heard < 3; puts++ {
		if puts == 40 {
			t.Fatal("the watch is silent")
		}
		must(server.Client.Put(t.Context(), "/test/owners/city", "b"))
		select {
		case <-k.Changed():
			heard++
		case <-time.After(renewEvery):
		}
	}
}

func TestOnlyALeaseThatIsNotRenewedCanBeEndedEarly(t *testing.T) {
	t.Parallel()
	server := testetcd.New(t, "")
	dying, living := join(t, server, "dying"), join(t, server, "living")
	member := syncUntil(t, living, func(v View) bool { return len(v.Members) == 2 }).Members[0]
	if must(living.EndIfLapsing(t.Context(), member)) {
		t.Fatal("a live node's lease was ended")
	}
	dying.lease.Store(0)
	for !must(living.EndIfLapsing(t.Context(), member)) {
		time.Sleep(renewEvery / 10)
	}
	if view := must(living.Sync(t.Context(), []byte("record"))); len(view.Members) != 1 {
		t.Errorf("the members are %+v", view.Members)
	}
}
