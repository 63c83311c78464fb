package server_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const jpeg = "\xff\xd8\xff\xe0"

// carry places an order, and has a courier take it as far as the door.
func (n node) carry(link *client.Link, key, fields string) string {
	id := n.placeWith(key, fields)
	n.expect(n.rest("POST "+orders+"/"+id+":assign", `{"courierId":"c"}`), 200)
	n.Check(link.PickUp(n.Context(), id))
	n.Check(link.Depart(n.Context(), id))
	return id
}

func (n node) awaitFiles(count int) {
	n.t.Helper()
	n.eventually(func() (any, bool) {
		var found []string
		folder := filepath.Join(n.Config.DataDir, "files")
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				found = append(found, path)
			}
			return nil
		})
		return found, len(found) == count
	})
}

func TestAPINHasFiveTries(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		link := n.Courier("c", 0)
		id := n.carry(link, "1", `,"requiredProof":{"pin":true}`)
		pin := n.rest("GET "+orders+"/"+id, "").at("proof.pin")
		expectReason(t, "none", link.Deliver(t.Context(), id), "PIN_REQUIRED")
		wrong := &pb.Command{Id: "wrong", Action: &pb.Command_Deliver{Deliver: &pb.Deliver{OrderId: id, Pin: "x"}}}
		for range 6 {
			expectReason(t, "one command, repeated", link.Do(t.Context(), wrong), "WRONG_PIN")
		}
		for _, want := range []string{"WRONG_PIN", "WRONG_PIN", "WRONG_PIN", "PIN_LOCKED"} {
			expectReason(t, "another", link.DeliverWithPIN(t.Context(), id, "x"), want)
		}
		expectReason(t, "the right one, too late", link.DeliverWithPIN(t.Context(), id, pin), "PIN_LOCKED")
		n.expect(n.rest("GET "+orders+"/"+id, ""), 200,
			"attention.0", "ATTENTION_PIN_LOCKED",
			"proof.pinAttemptsLeft", "0",
		)
		n.expect(n.rest("POST "+orders+"/"+id+":dismissAttention", `{"reason":"spoke to them"}`), 200)
		n.Check(link.DeliverWithPIN(t.Context(), id, pin))
		n.expect(n.rest("GET "+orders+"/"+id, ""), 200, "state", "ORDER_STATE_DELIVERED", "proof.complete", "true")
		n.RequireCleanAudit()
	})
}

func TestPhotosComeLateTwiceAndOutOfTurn(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		link, courier := n.Courier("c", 0), n.as(access.Courier, "c")
		var ids [2]string
		for i := range ids {
			ids[i] = n.carry(link, fmt.Sprint(i), `,"merchantId":"shop","requiredProof":{"photo":true}`)
		}
		n.Configure(&pb.Settings{OverdueAfter: durationpb.New(100 * time.Millisecond)})
		n.Check(link.Deliver(t.Context(), ids[0]))
		n.Check(link.Deliver(t.Context(), ids[1]))
		n.awaitReply("GET "+orders+"/"+ids[0], "attention.0", "ATTENTION_PROOF_MISSING")

		photo := func(id string) string { return jpeg + strings.Repeat(id, 40_000) }
		for _, id := range []string{ids[1], ids[0]} {
			got := race(3, func(int) string {
				return n.rest("POST "+orders+"/"+id+"/photos", photo(id), courier...).at("id")
			})
			if len(got) != 1 {
				t.Errorf("three uploads gave %v", got)
			}
		}
		for _, id := range ids {
			shown := n.expect(n.rest("GET "+orders+"/"+id, ""), 200,
				"proof.files.#", "1",
				"proof.complete", "true",
				"attention.#", "0",
			)
			file := "GET " + orders + "/" + id + "/files/" + shown.at("proof.files.0.id")
			if got := n.rest(file, "", n.as(access.Merchant, "shop")...); got.body != photo(id) {
				t.Errorf("order %s has the photo %.60q", id, got.body)
			}
			n.expect(n.rest(file, "", n.as(access.Merchant, "rival")...), 404)
			n.expect(n.rest(file, "", courier...), 404)
		}
		n.awaitFiles(2)

		n.Register("other")
		moved := n.carry(link, "moved", `,"requiredProof":{"photo":true}`)
		n.expect(n.rest("POST "+orders+"/"+moved+"/photos", jpeg, courier...), 200)
		n.expect(n.rest("POST "+orders+"/"+moved+":reassign", `{"courierId":"other","reason":"a test"}`), 200,
			"proof.complete", "false",
		)
		upload := "POST " + orders + "/" + ids[0] + "/photos"
		n.expect(n.rest(upload, jpeg, n.as(access.Courier, "other")...), 404)
		for _, bad := range []string{"", "<svg onload=alert(1)>", "%PDF-1.7", jpeg + strings.Repeat("x", 8<<20-3)} {
			n.expect(n.rest(upload, bad, courier...), 400, "details.1.fieldViolations.0.field", "data")
		}
		n.RequireCleanAudit()
	})
}

func TestACouriersDocumentsAreTheirOwn(t *testing.T) {
	n := onSQLite(t)
	n.Register("c")
	const documents = "/v1/cities/beijing/couriers/c/documents"
	uploaded := n.rest("POST "+documents+"?displayName=licence", "%PDF-1.7", n.as(access.Courier, "c")...)
	file := documents + "/" + n.expect(uploaded, 200).at("id")
	n.expect(n.rest("GET "+documents, ""), 200,
		"documents.0.displayName", "licence",
		"documents.0.contentType", "application/pdf",
	)
	n.expect(n.rest("GET "+file, "", n.as(access.Courier, "c")...), 200)
	n.expect(n.rest("GET "+file, "", n.as(access.Courier, "other")...), 403)
	n.expect(n.rest("GET "+file, "", n.as(access.Customer, "c")...), 403)
	n.expect(n.rest("DELETE "+file, ""), 200)
	n.expect(n.rest("GET "+file, ""), 404)
	n.awaitFiles(0)
}

func TestContactsAreSeenBrieflyAndThenErased(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		const phone = "555-0100"
		link, id := n.Courier("c", 0), n.Place()
		offer := n.AwaitOffers(link, 1)[0]
		n.Check(link.Accept(t.Context(), offer.GetId()))
		n.Check(link.PickUp(t.Context(), id))
		n.Check(link.Depart(t.Context(), id))
		n.expect(n.rest("POST "+orders+"/"+id+"/signatures", jpeg), 200)
		n.expect(n.rest("POST "+orders+"/"+id+":erase", ""), 400, "details.0.reason", "ILLEGAL_TRANSITION")
		holding := link.State()
		n.Check(link.Deliver(t.Context(), id))
		if strings.Contains(offer.String()+link.State().String(), phone) || !strings.Contains(holding.String(), phone) {
			t.Errorf("the courier saw %v, %v and %v", offer, holding, link.State())
		}

		theirs := n.placeWith("1", `,"customerId":"buyer"`)
		n.placeWith("2", `,"customerId":"buyer"`)
		n.rest("POST "+orders+"/"+theirs+":cancel", `{"reason":"a test"}`)
		n.expect(n.rest("POST /v1/cities/beijing/customers/buyer:erase", ""), 200,
			"erasedCount", "1",
			"unfinishedCount", "1",
		)
		n.expect(n.rest("GET "+orders+"/"+id, ""), 200, "dropoff.contact.phone", phone)

		books := n.rest("GET /v1/cities/beijing/reports/ledger", "")
		n.Configure(&pb.Settings{ContactRetention: durationpb.New(time.Second)})
		n.awaitReply("GET "+orders+"/"+id, "", "eraseTime")
		n.expect(n.rest("GET "+orders+"/"+id, ""), 200, "dropoff.contact", "<nil>", "proof", "<nil>")
		n.expect(n.rest("POST "+orders+"/"+id+"/photos", jpeg), 400)
		after := n.rest("GET /v1/cities/beijing/reports/ledger", "")
		if after != books || !strings.Contains(books.body, id) {
			t.Errorf("the books were %v, and are %v", books, after)
		}
		n.awaitFiles(0)
		n.RequireCleanAudit()
	})
}

func TestRobotsDoAsTheyAreAsked(t *testing.T) {
	n := onSQLite(t)
	n.expect(n.rest("POST "+orders, `{`+trip+`,"sandboxOutcome":"SANDBOX_OUTCOME_FAIL"}`, "Idempotency-Key", "1"), 400)
	n.expect(n.rest("POST /v1/cities", `{"id":"play","timeZone":"UTC","currency":"CNY","sandbox":true}`), 200)
	n.expect(n.rest("PATCH /v1/cities/beijing", `{"sandbox":true}`), 400)
	wanted := make(map[string]string)
	endings := map[string]string{
		"UNSPECIFIED": "DELIVERED", "FAIL": "FAILED", "RETURN": "RETURNED", "NO_COURIER": "PENDING_ASSIGN",
	}
	for outcome, state := range endings {
		const everyProof = `"requiredProof":{"pin":true,"photo":true,"signature":true}`
		body := `{` + trip + `,` + everyProof + `,"sandboxOutcome":"SANDBOX_OUTCOME_` + outcome + `"}`
		placed := n.rest("POST /v1/cities/play/orders", body, "Idempotency-Key", outcome)
		wanted[state] = "GET /v1/cities/play/orders/" + placed.at("id")
	}
	for _, state := range []string{"DELIVERED", "FAILED", "RETURNED", "PENDING_ASSIGN"} {
		n.awaitReply(wanted[state], "state", "ORDER_STATE_"+state)
	}
	n.awaitReply("GET /metrics", "", `courierd_dispatch_attempts_total{city="play"} 0`)
	n.awaitReply("GET /metrics", "", `courierd_waiting_orders{city="play"} 0`)
	n.expect(n.rest(wanted["DELIVERED"], ""), 200, "proof.complete", "true", "proof.files.#", "2")
	n.RequireCleanAudit()
}
