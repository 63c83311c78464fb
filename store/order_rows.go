package store

import (
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/store/internal/ent"
)

func orderOf(row *ent.Order) order.Order {
	return order.Order{
		City: row.City, ID: row.ID, Number: row.Number, Version: row.Version, State: row.State,
		Request:    order.Request{Caller: row.Caller, Key: row.IdempotencyKey, Fingerprint: row.Fingerprint},
		MerchantID: row.MerchantID, CustomerID: row.CustomerID, Reference: row.Reference,
		Pickup: row.Pickup, Dropoff: row.Dropoff, WeightGrams: row.WeightGrams, DistanceMeters: row.DistanceMeters,
		GoodsValue: pricing.Money{Currency: row.GoodsCurrency, Minor: row.GoodsMinor},
		Price:      pricing.Money{Currency: row.PriceCurrency, Minor: row.PriceMinor},
		ReadyTime:  row.ReadyAt.UTC(), PromisedTime: row.PromisedAt.UTC(),
		CourierID: row.CourierID, CourierName: row.CourierName, CourierVehicle: row.CourierVehicle,
		Attempt: row.Attempt, Rung: row.Rung, RungEndTime: row.RungEndsAt.UTC(), DueTime: row.DueAt.UTC(),
		Attention: row.Attention, CancelReason: row.CancelReason,
		CreateTime: row.CreatedAt.UTC(), UpdateTime: row.UpdatedAt.UTC(),
		AssignTime: row.AssignedAt.UTC(), PickupTime: row.PickedUpAt.UTC(), FinishTime: row.FinishedAt.UTC(),
	}
}

// setOrderTerms sets what is fixed when an order is placed.
func setOrderTerms(create *ent.OrderCreate, o *order.Order) {
	create.SetID(o.ID).SetCity(o.City).SetNumber(o.Number).
		SetCaller(o.Request.Caller).SetIdempotencyKey(o.Request.Key).SetFingerprint(o.Request.Fingerprint).
		SetMerchantID(o.MerchantID).SetCustomerID(o.CustomerID).SetReference(o.Reference).
		SetPickup(o.Pickup).SetDropoff(o.Dropoff).SetWeightGrams(o.WeightGrams).SetDistanceMeters(o.DistanceMeters).
		SetGoodsCurrency(o.GoodsValue.Currency).SetGoodsMinor(o.GoodsValue.Minor).
		SetPriceCurrency(o.Price.Currency).SetPriceMinor(o.Price.Minor).
		SetReadyAt(Storable(o.ReadyTime)).SetPromisedAt(Storable(o.PromisedTime)).SetCreatedAt(o.CreateTime)
}

// setOrderProgress sets what changes afterwards.
func setOrderProgress(m *ent.OrderMutation, o *order.Order) {
	m.SetVersion(o.Version)
	m.SetState(o.State)
	m.SetCourierID(o.CourierID)
	m.SetCourierName(o.CourierName)
	m.SetCourierVehicle(o.CourierVehicle)
	m.SetAttempt(o.Attempt)
	m.SetRung(o.Rung)
	m.SetAttention(o.Attention)
	m.SetCancelReason(o.CancelReason)
	m.SetUpdatedAt(o.UpdateTime)
	setOrClear(o.RungEndTime, m.SetRungEndsAt, m.ClearRungEndsAt)
	setOrClear(o.DueTime, m.SetDueAt, m.ClearDueAt)
	setOrClear(o.AssignTime, m.SetAssignedAt, m.ClearAssignedAt)
	setOrClear(o.PickupTime, m.SetPickedUpAt, m.ClearPickedUpAt)
	setOrClear(o.FinishTime, m.SetFinishedAt, m.ClearFinishedAt)
}

func setOrClear(t time.Time, set func(time.Time), setNull func()) {
	if t.IsZero() {
		setNull()
	} else {
		set(Storable(t))
	}
}

func eventOf(row *ent.OrderEvent) order.Event {
	return order.Event{
		Cause: order.Cause{
			Actor: order.Actor{Role: row.ActorRole, ID: row.ActorID}, Time: row.CreatedAt.UTC(), CommandID: row.CommandID,
		},
		OrderID: row.OrderID, Version: row.Version, State: row.State, Kind: row.Kind, Reason: row.Reason,
		CourierID: row.CourierID, CourierVersion: row.CourierVersion, LoadLimit: row.LoadLimit,
	}
}

func setEvent(create *ent.OrderEventCreate, e order.Event) {
	create.SetOrderID(e.OrderID).SetVersion(e.Version).SetState(e.State).SetKind(e.Kind).SetReason(e.Reason).
		SetActorRole(e.Actor.Role).SetActorID(e.Actor.ID).SetCreatedAt(e.Time).SetCommandID(e.CommandID).
		SetCourierID(e.CourierID).SetCourierVersion(e.CourierVersion).SetLoadLimit(e.LoadLimit)
}

func offerOf(row *ent.Offer) order.Offer {
	return order.Offer{
		ID: row.OfferID, OrderID: row.OrderID, CourierID: row.CourierID, Attempt: row.Attempt, State: row.State,
		DistanceMeters: row.DistanceMeters, Explanation: row.Explanation,
		CreateTime: row.CreatedAt.UTC(), ExpireTime: row.ExpiresAt.UTC(),
		OpenVersion: row.OpenVersion, CloseVersion: row.CloseVersion,
	}
}

func setOffer(create *ent.OfferCreate, o order.Offer) {
	create.SetOfferID(o.ID).SetOrderID(o.OrderID).SetCourierID(o.CourierID).SetAttempt(o.Attempt).SetState(o.State).
		SetDistanceMeters(o.DistanceMeters).SetExplanation(o.Explanation).
		SetCreatedAt(o.CreateTime).SetExpiresAt(Storable(o.ExpireTime)).
		SetOpenVersion(o.OpenVersion).SetCloseVersion(o.CloseVersion)
}

func paymentOf(row *ent.Payment) order.Payment {
	return order.Payment{
		OrderID: row.OrderID, EventID: row.EventID,
		Amount: pricing.Money{Currency: row.Currency, Minor: row.Minor}, OccurTime: row.OccurredAt.UTC(),
	}
}
