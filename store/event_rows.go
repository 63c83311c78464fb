package store

import (
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
)

func eventOf(row *ent.OrderEvent) order.Event {
	return order.Event{
		Cause: order.Cause{
			Actor:       order.Actor{Role: row.ActorRole, ID: row.ActorID},
			Time:        row.CreatedAt.UTC(),
			CommandID:   row.CommandID,
			ClaimedTime: row.ClaimedAt.UTC(),
		},
		OrderID:        row.OrderID,
		Version:        row.Version,
		State:          row.State,
		Kind:           row.Kind,
		Reason:         row.Reason,
		CourierID:      row.CourierID,
		CourierVersion: row.CourierVersion,
		LoadLimit:      row.LoadLimit,
		Attempt:        row.Attempt,
		Rung:           row.Rung,
		Way:            row.Way,
		Search:         row.Search,
	}
}

func setEvent(create *ent.OrderEventCreate, e order.Event) {
	create.SetActorRole(e.Actor.Role).
		SetActorID(e.Actor.ID).
		SetCreatedAt(e.Time).
		SetCommandID(e.CommandID).
		SetOrderID(e.OrderID).
		SetVersion(e.Version).
		SetState(e.State).
		SetKind(e.Kind).
		SetReason(e.Reason).
		SetCourierID(e.CourierID).
		SetCourierVersion(e.CourierVersion).
		SetLoadLimit(e.LoadLimit).
		SetAttempt(e.Attempt).
		SetRung(e.Rung).
		SetWay(e.Way)
	if !e.ClaimedTime.IsZero() {
		create.SetClaimedAt(Storable(e.ClaimedTime))
	}
	if e.Search != nil {
		create.SetSearch(e.Search)
	}
}

func offerOf(row *ent.Offer) order.Offer {
	return order.Offer{
		ID:             row.OfferID,
		OrderID:        row.OrderID,
		CourierID:      row.CourierID,
		Attempt:        row.Attempt,
		State:          row.State,
		DistanceMeters: row.DistanceMeters,
		Explanation:    row.Explanation,
		Transfer:       row.Transfer,
		Size:           row.Size,
		Route:          row.Route,
		CreateTime:     row.CreatedAt.UTC(),
		ExpireTime:     row.ExpiresAt.UTC(),
		OpenVersion:    row.OpenVersion,
		CloseVersion:   row.CloseVersion,
	}
}

func setOffer(create *ent.OfferCreate, o order.Offer) {
	create.SetOfferID(o.ID).
		SetOrderID(o.OrderID).
		SetCourierID(o.CourierID).
		SetAttempt(o.Attempt).
		SetState(o.State).
		SetDistanceMeters(o.DistanceMeters).
		SetExplanation(o.Explanation).
		SetTransfer(o.Transfer).
		SetSize(o.Size).
		SetCreatedAt(o.CreateTime).
		SetExpiresAt(Storable(o.ExpireTime)).
		SetOpenVersion(o.OpenVersion).
		SetCloseVersion(o.CloseVersion)
	if o.Route != nil {
		create.SetRoute(o.Route)
	}
}
