// Package pack turns an order's events and offers into a few hundred bytes, and back. It keeps all but the events'
// searches. The bytes are a list of each in JSON, compressed by zlib, whose checksum makes damage an error.
package pack

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

// dictionary holds what most histories say, which the compression can then point to. Stored packs need it as
// it is. To use another, keep this one for reading: a pack's header has its dictionary's checksum.
const dictionary = `"kind":"SEARCHED",` +
	`"reason":"no candidate; nobody within 2000 m, full, stale, busy, already asked"},` +
	`{"kind":"OFFER_EXPIRED","reason":"no answer from "},{"kind":"OFFER_DECLINED","reason":"declined by "},` +
	`{"kind":"ESCALATED","way":"ASSIGNMENT"},{"kind":"PAYMENT_RECORDED","state":"CANCELLED","role":"customer",` +
	`"role":"dispatcher","role":"admin","reason":" (distance 0., rating 0., load 0., heading 0.)"},` +
	`[{"kind":"STATE_CHANGED","state":"CREATED","role":"merchant","actor":"","reason":"placed","after":17},` +
	`{"kind":"STATE_CHANGED","state":"PAID","role":"merchant","actor":"","reason":"on account"},` +
	`{"kind":"STATE_CHANGED","state":"PENDING_ASSIGN","role":"merchant","actor":"",` +
	`"reason":"released to the planner, until a courier has to set out","attempt":1},` +
	`{"kind":"RELEASED","state":"PENDING_ASSIGN","role":"system","actor":"courierd",` +
	`"reason":"released to rung 1 (offers) within 2000 m: it is time for  to have it","attempt":1,"rung":1,"after":},` +
	`{"kind":"OFFERED","state":"PENDING_ASSIGN","role":"system","actor":"courierd","reason":"offered to : ` +
	`planned for , to pick up in  and drop off in ;  m away, at a cost of  min; the nearest 32 within 5000 m: ` +
	` eligible,  does not fit","attempt":1,"rung":1},` +
	`{"kind":"STATE_CHANGED","state":"ASSIGNED","role":"courier","actor":"","reason":"accepted an offer: ",` +
	`"attempt":1,"way":"OFFER","courier":"","courierVersion":,"loadLimit":3,"command":"","after":,"claimed":-},` +
	`{"kind":"STATE_CHANGED","state":"PICKED_UP","role":"courier","actor":"","reason":"picked up","attempt":1,` +
	`"state":"IN_TRANSIT","role":"courier","actor":"","reason":"left for the drop-off","attempt":1,"courier":"",` +
	`"state":"DELIVERED","role":"courier","actor":"","reason":"handed over","attempt":1,"courier":"`

// entry is an event as it is stored.
type entry struct {
	Kind           order.EventKind `json:"kind"`
	State          order.State     `json:"state"`
	Role           string          `json:"role"`
	Actor          string          `json:"actor"`
	Reason         string          `json:"reason"`
	Attempt        int             `json:"attempt,omitzero"`
	Rung           int             `json:"rung,omitzero"`
	Way            order.Way       `json:"way,omitzero"`
	Courier        string          `json:"courier,omitzero"`
	CourierVersion int64           `json:"courierVersion,omitzero"`
	LoadLimit      int             `json:"loadLimit,omitzero"`
	Command        string          `json:"command,omitzero"`
	// After is the microseconds since the event before, or for the first since 1970.
	After int64 `json:"after,omitzero"`
	// Claimed is the microseconds from the event to the time that its courier gave, if they gave one.
	Claimed *int64 `json:"claimed,omitzero"`
	// Skipped counts the versions that are missing before it, so that an audit still finds the gap.
	Skipped int64 `json:"skipped,omitzero"`
}

// A compressor takes nearly a megabyte. It has no error to give for a valid level.
var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevelDict(nil, zlib.BestCompression, []byte(dictionary))
	return compressor
}}

// History is what is packed of one order.
type History struct {
	// Events has at least one, and is in order of version.
	Events []order.Event
	Offers []order.Offer
}

// Through returns the version of the last event, or 0 for the zero History.
func (h History) Through() int64 {
	if len(h.Events) == 0 {
		return 0
	}
	return h.Events[len(h.Events)-1].Version
}

// Pack returns the bytes to store.
func (h History) Pack() ([]byte, error) {
	var packed bytes.Buffer
	compressor, _ := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	encoder := json.NewEncoder(compressor)
	err := encoder.Encode(entriesOf(h.Events))
	if err == nil && len(h.Offers) > 0 {
		entryOf := func(o order.Offer) offerEntry { return entryOfOffer(o, h.Events[0].Time) }
		err = encoder.Encode(lists.Map(h.Offers, entryOf))
	}
	err = errors.Join(err, compressor.Close())
	return packed.Bytes(), err
}

func entriesOf(events []order.Event) []entry {
	entries := make([]entry, len(events))
	var version, micros int64
	for i, e := range events {
		entries[i] = entry{
			Kind:           e.Kind,
			State:          e.State,
			Role:           e.Actor.Role,
			Actor:          e.Actor.ID,
			Reason:         e.Reason,
			Attempt:        e.Attempt,
			Rung:           e.Rung,
			Way:            e.Way,
			Courier:        e.CourierID,
			CourierVersion: e.CourierVersion,
			LoadLimit:      e.LoadLimit,
			Command:        e.CommandID,
			After:          e.Time.UnixMicro() - micros,
			Skipped:        e.Version - version - 1,
		}
		version, micros = e.Version, e.Time.UnixMicro()
		if !e.ClaimedTime.IsZero() {
			entries[i].Claimed = new(e.ClaimedTime.UnixMicro() - micros)
		}
	}
	return entries
}

// Open returns what was packed for an order.
func Open(orderID string, packed []byte) (History, error) {
	reader, err := zlib.NewReaderDict(bytes.NewReader(packed), []byte(dictionary))
	if err != nil {
		return History{}, err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return History{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	var entries []entry
	if err := decoder.Decode(&entries); err != nil {
		return History{}, err
	}
	if len(entries) == 0 {
		return History{}, errors.New("it has no event")
	}
	var offers []offerEntry
	if err := decoder.Decode(&offers); err != nil && !errors.Is(err, io.EOF) {
		return History{}, err
	}
	events := eventsOf(orderID, entries)
	offerOf := func(e offerEntry) order.Offer { return e.offer(orderID, events[0].Time) }
	return History{Events: events, Offers: lists.Map(offers, offerOf)}, nil
}

func eventsOf(orderID string, entries []entry) []order.Event {
	events := make([]order.Event, len(entries))
	var version, micros int64
	for i, e := range entries {
		version += e.Skipped + 1
		micros += e.After
		events[i] = order.Event{
			Cause: order.Cause{
				Actor:     order.Actor{Role: e.Role, ID: e.Actor},
				Time:      time.UnixMicro(micros).UTC(),
				CommandID: e.Command,
			},
			OrderID:        orderID,
			Version:        version,
			State:          e.State,
			Attempt:        e.Attempt,
			Rung:           e.Rung,
			Kind:           e.Kind,
			Reason:         e.Reason,
			CourierID:      e.Courier,
			CourierVersion: e.CourierVersion,
			LoadLimit:      e.LoadLimit,
			Way:            e.Way,
		}
		if e.Claimed != nil {
			events[i].ClaimedTime = time.UnixMicro(micros + *e.Claimed).UTC()
		}
	}
	return events
}
