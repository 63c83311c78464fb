package lease

import (
	"testing"

	etcd "go.etcd.io/etcd/client/v3"

	"github.com/courierd/courierd/internal/testetcd"
)

func TestRenewingALeaseDoesNotSignInAgain(t *testing.T) {
	t.Parallel()
	server, ctx := testetcd.New(t, ""), t.Context()
	must(server.Client.UserAdd(ctx, "root", "secret"))
	must(server.Client.UserGrantRole(ctx, "root", "root"))
	must(server.Client.AuthEnable(ctx))
	k := must(Open(Config{Endpoints: []string{server.URL}, Prefix: "/test/", User: "root", Password: "secret"}, "a"))
	t.Cleanup(k.Close)
	syncUntil(t, k, ownedBy(""))
	must(k.Claim(ctx, Owner, "city"))
	held := k.leaseID()

	// Nobody renews this lease, so its end shows that the other would have run out too.
	unrenewed := must(k.client.Grant(ctx, int64(2*TTL.Seconds())))
	must(k.client.Put(ctx, "/test/owners/other", "b", etcd.WithLease(unrenewed.ID)))
	// Each sign-in is an entry in etcd's log, and a renewal is none.
	before := server.LogLength()
	view := syncUntil(t, k, func(v View) bool { return v.Owners["other"] == "" })
	if added := server.LogLength() - before; added > 5 || view.Owners["city"] != "a" || k.leaseID() != held {
		t.Errorf("etcd logged %d entries in twelve renewals, and the view is %+v", added, view)
	}
}
