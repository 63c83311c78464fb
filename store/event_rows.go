package store

import (
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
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

func eventColumns(e order.Event) []column {
	return []column{
		{events.FieldActorRole, e.Actor.Role},
		{events.FieldActorID, e.Actor.ID},
		{events.FieldCreatedAt, e.Time},
		{events.FieldCommandID, e.CommandID},
		{events.FieldClaimedAt, timeOrNull(e.ClaimedTime)},
		{events.FieldOrderID, e.OrderID},
		{events.FieldVersion, e.Version},
		{events.FieldState, e.State},
		{events.FieldKind, e.Kind},
		{events.FieldReason, e.Reason},
		{events.FieldCourierID, e.CourierID},
		{events.FieldCourierVersion, e.CourierVersion},
		{events.FieldLoadLimit, e.LoadLimit},
		{events.FieldAttempt, e.Attempt},
		{events.FieldRung, e.Rung},
		{events.FieldWay, e.Way},
		{events.FieldSearch, valueOrNull(e.Search)},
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

func offerColumns(o order.Offer) []column {
	return []column{
		{offers.FieldOfferID, o.ID},
		{offers.FieldOrderID, o.OrderID},
		{offers.FieldCourierID, o.CourierID},
		{offers.FieldAttempt, o.Attempt},
		{offers.FieldState, o.State},
		{offers.FieldDistanceMeters, o.DistanceMeters},
		{offers.FieldExplanation, o.Explanation},
		{offers.FieldTransfer, o.Transfer},
		{offers.FieldSize, o.Size},
		{offers.FieldRoute, listOrNull(o.Route)},
		{offers.FieldCreatedAt, o.CreateTime},
		{offers.FieldExpiresAt, Storable(o.ExpireTime)},
		{offers.FieldOpenVersion, o.OpenVersion},
		{offers.FieldCloseVersion, o.CloseVersion},
	}
}
