package pack

import (
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
)

// offerEntry is an offer as it is stored. Its keys are those of the dictionary, where one fits.
type offerEntry struct {
	State       order.OfferState `json:"state"`
	Explanation string           `json:"reason"`
	Attempt     int              `json:"attempt"`
	Courier     string           `json:"courier"`
	ID          string           `json:"id"`
	Route       courier.Route    `json:"route,omitzero"`
	Transfer    bool             `json:"transfer,omitzero"`
	Size        int              `json:"size"`
	Meters      int              `json:"meters"`
	Opened      int64            `json:"opened"`
	Closed      int64            `json:"closed"`
	// After is the microseconds since the order's first event, and Lasts those from then until it would expire.
	After int64 `json:"after"`
	Lasts int64 `json:"lasts"`
}

func entryOfOffer(o order.Offer, firstEvent time.Time) offerEntry {
	return offerEntry{
		State:       o.State,
		Explanation: o.Explanation,
		Attempt:     o.Attempt,
		Courier:     o.CourierID,
		ID:          o.ID,
		Route:       o.Route,
		Transfer:    o.Transfer,
		Size:        o.Size,
		Meters:      o.DistanceMeters,
		Opened:      o.OpenVersion,
		Closed:      o.CloseVersion,
		After:       o.CreateTime.UnixMicro() - firstEvent.UnixMicro(),
		Lasts:       o.ExpireTime.UnixMicro() - o.CreateTime.UnixMicro(),
	}
}

func (e offerEntry) offer(orderID string, firstEvent time.Time) order.Offer {
	created := firstEvent.UnixMicro() + e.After
	return order.Offer{
		ID:             e.ID,
		OrderID:        orderID,
		CourierID:      e.Courier,
		Attempt:        e.Attempt,
		State:          e.State,
		Size:           e.Size,
		Route:          e.Route,
		Transfer:       e.Transfer,
		DistanceMeters: e.Meters,
		Explanation:    e.Explanation,
		CreateTime:     time.UnixMicro(created).UTC(),
		ExpireTime:     time.UnixMicro(created + e.Lasts).UTC(),
		OpenVersion:    e.Opened,
		CloseVersion:   e.Closed,
	}
}
