package store

import (
	"strings"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/store/internal/ent"
)

func orderOf(row *ent.Order) order.Order {
	return order.Order{
		City: row.City, ID: row.ID, Number: row.Number, Version: row.Version, State: row.State,
		Request: order.Request{
			Caller: row.Caller, Key: row.IdempotencyKey, Fingerprint: row.Fingerprint,
			Origin: order.Origin{EntryPoint: row.EntryPoint, UserAgent: row.UserAgent},
		},
		MerchantID: row.MerchantID, CustomerID: row.CustomerID, Reference: row.Reference,
		Pickup: row.Pickup, Dropoff: row.Dropoff, WeightGrams: row.WeightGrams, DistanceMeters: row.DistanceMeters,
		GoodsValue: pricing.Money{Currency: row.GoodsCurrency, Minor: row.GoodsMinor},
		Price:      pricing.Money{Currency: row.PriceCurrency, Minor: row.PriceMinor},
		ReadyTime:  row.ReadyAt.UTC(), PromisedTime: row.PromisedAt.UTC(),
		CourierID: row.CourierID, CourierName: row.CourierName, CourierVehicle: row.CourierVehicle,
		Attempt: row.Attempt, Rung: row.Rung, RungEndTime: row.RungEndsAt.UTC(), DueTime: row.DueAt.UTC(),
		Attention: attentionsOf(row.Attention), CancelReason: row.CancelReason,
		CreateTime: row.CreatedAt.UTC(), UpdateTime: row.UpdatedAt.UTC(),
		AssignTime: row.AssignedAt.UTC(), PickupTime: row.PickedUpAt.UTC(), FinishTime: row.FinishedAt.UTC(),
		ClaimedPickupTime: row.ClaimedPickupAt.UTC(), ClaimedFinishTime: row.ClaimedFinishAt.UTC(),
		CourierPay:      pricing.Money{Currency: row.PriceCurrency, Minor: row.PayMinor},
		Tip:             pricing.Money{Currency: row.PriceCurrency, Minor: row.TipMinor},
		WindowStartTime: row.WindowStartsAt.UTC(), ReleaseTime: row.ReleaseAt.UTC(), Unconfirmed: row.Unconfirmed,
		EditVersion: row.EditVersion, Stage: row.Stage, HighestRung: row.HighestRung, PoolRadiusMeters: row.PoolRadiusMeters,
		Trigger: row.SearchTrigger, Urgent: row.Urgent, Assignments: row.Assignments,
		PastCouriers: row.PastCouriers, BarredCouriers: row.BarredCouriers,
		TransferTo: row.TransferTo, Handover: row.Handover, FailedAttempts: row.FailedAttempts, FailureReason: row.FailureReason,
		Stars: row.Stars, RatingComment: row.RatingComment, StepEndTime: row.StepEndsAt.UTC(),
		Vehicle: row.Vehicle, Bill: row.Bill, Alerted: row.Alerted,
		Road: row.Road, Proof: row.Proof, Outcome: row.Outcome, EraseTime: row.ErasedAt.UTC(), WaitTime: row.WaitsFrom.UTC(),
	}
}

func attentionsOf(column string) (set order.Attentions) {
	for name := range strings.FieldsFuncSeq(column, func(r rune) bool { return r == ',' }) {
		set = append(set, order.Attention(name))
	}
	return set
}

// setOrderTerms sets what is fixed when an order is placed.
func setOrderTerms(create *ent.OrderCreate, o *order.Order) {
	create.SetID(o.ID).SetNumber(o.Number).
		SetCaller(o.Request.Caller).SetIdempotencyKey(o.Request.Key).SetFingerprint(o.Request.Fingerprint).
		SetMerchantID(o.MerchantID).SetCustomerID(o.CustomerID).SetReference(o.Reference).
		SetEntryPoint(o.Request.Origin.EntryPoint).SetUserAgent(o.Request.Origin.UserAgent).
		SetPickup(o.Pickup).SetWeightGrams(o.WeightGrams).SetVehicle(o.Vehicle).SetOutcome(o.Outcome).
		SetGoodsCurrency(o.GoodsValue.Currency).SetGoodsMinor(o.GoodsValue.Minor).SetPriceCurrency(o.Price.Currency).
		SetReadyAt(Storable(o.ReadyTime)).SetPromisedAt(Storable(o.PromisedTime)).SetCreatedAt(o.CreateTime)
	m := create.Mutation()
	setOrClear(o.WindowStartTime, m.SetWindowStartsAt, m.ClearWindowStartsAt)
	setOrClear(o.ReleaseTime, m.SetReleaseAt, m.ClearReleaseAt)
	if key := phoneKey(o.Pickup.ContactPhone); key != "" {
		m.SetPickupPhone(key)
	}
}

// setOrderMoney sets what changes only with a draft's MoneyEvent.
func setOrderMoney(m *ent.OrderMutation, o *order.Order) {
	m.SetDropoff(o.Dropoff)
	if key := phoneKey(o.Dropoff.ContactPhone); key != "" {
		m.SetDropoffPhone(key)
	} else {
		m.ClearDropoffPhone()
	}
	m.SetDistanceMeters(o.DistanceMeters)
	m.SetRoad(o.Road)
	m.SetPriceMinor(o.Price.Minor)
	m.SetPayMinor(o.CourierPay.Minor)
	m.SetBill(o.Bill)
	m.SetUnreconciled(o.Unreconciled())
}

// setOrderProgress sets the rest.
func setOrderProgress(m *ent.OrderMutation, o *order.Order) {
	m.SetVersion(o.Version)
	m.SetState(o.State)
	m.SetCourierID(o.CourierID)
	m.SetCourierName(o.CourierName)
	m.SetCourierVehicle(o.CourierVehicle)
	m.SetAttempt(o.Attempt)
	m.SetRung(o.Rung)
	m.SetAttention(strings.Join(lists.Map(o.Attention, func(a order.Attention) string { return string(a) }), ","))
	m.SetAlerted(o.Alerted)
	m.SetProof(o.Proof)
	m.SetEditVersion(o.EditVersion)
	m.SetTipMinor(o.Tip.Minor)
	m.SetUnconfirmed(o.Unconfirmed)
	m.SetStage(o.Stage)
	m.SetHighestRung(o.HighestRung)
	m.SetPoolRadiusMeters(o.PoolRadiusMeters)
	m.SetSearchTrigger(o.Trigger)
	m.SetUrgent(o.Urgent)
	m.SetAssignments(o.Assignments)
	m.SetTransferTo(o.TransferTo)
	m.SetFailedAttempts(o.FailedAttempts)
	m.SetFailureReason(o.FailureReason)
	m.SetStars(o.Stars)
	m.SetRatingComment(o.RatingComment)
	m.SetCancelReason(o.CancelReason)
	m.SetUpdatedAt(o.UpdateTime)
	setOrClear(o.RungEndTime, m.SetRungEndsAt, m.ClearRungEndsAt)
	setOrClear(o.WaitTime, m.SetWaitsFrom, m.ClearWaitsFrom)
	setOrClear(o.DueTime, m.SetDueAt, m.ClearDueAt)
	setOrClear(o.AssignTime, m.SetAssignedAt, m.ClearAssignedAt)
	setOrClear(o.PickupTime, m.SetPickedUpAt, m.ClearPickedUpAt)
	setOrClear(o.FinishTime, m.SetFinishedAt, m.ClearFinishedAt)
	setOrClear(o.StepEndTime, m.SetStepEndsAt, m.ClearStepEndsAt)
	setOrClear(o.ClaimedPickupTime, m.SetClaimedPickupAt, m.ClearClaimedPickupAt)
	setOrClear(o.ClaimedFinishTime, m.SetClaimedFinishAt, m.ClearClaimedFinishAt)
	// None of these is ever taken away.
	if o.PastCouriers != nil {
		m.SetPastCouriers(o.PastCouriers)
	}
	if o.BarredCouriers != nil {
		m.SetBarredCouriers(o.BarredCouriers)
	}
	if o.Handover != nil {
		m.SetHandover(o.Handover)
	}
}

func eventOf(row *ent.OrderEvent) order.Event {
	return order.Event{
		Cause: order.Cause{
			Actor: order.Actor{Role: row.ActorRole, ID: row.ActorID}, Time: row.CreatedAt.UTC(), CommandID: row.CommandID,
			ClaimedTime: row.ClaimedAt.UTC(),
		},
		OrderID: row.OrderID, Version: row.Version, State: row.State, Kind: row.Kind, Reason: row.Reason,
		CourierID: row.CourierID, CourierVersion: row.CourierVersion, LoadLimit: row.LoadLimit,
		Attempt: row.Attempt, Rung: row.Rung, Way: row.Way, Search: row.Search,
	}
}

func setEvent(create *ent.OrderEventCreate, e order.Event) {
	create.SetOrderID(e.OrderID).SetVersion(e.Version).SetState(e.State).SetKind(e.Kind).SetReason(e.Reason).
		SetActorRole(e.Actor.Role).SetActorID(e.Actor.ID).SetCreatedAt(e.Time).SetCommandID(e.CommandID).
		SetCourierID(e.CourierID).SetCourierVersion(e.CourierVersion).SetLoadLimit(e.LoadLimit).
		SetAttempt(e.Attempt).SetRung(e.Rung).SetWay(e.Way)
	if !e.ClaimedTime.IsZero() {
		create.SetClaimedAt(Storable(e.ClaimedTime))
	}
	if e.Search != nil {
		create.SetSearch(e.Search)
	}
}

func offerOf(row *ent.Offer) order.Offer {
	return order.Offer{
		ID: row.OfferID, OrderID: row.OrderID, CourierID: row.CourierID, Attempt: row.Attempt, State: row.State,
		DistanceMeters: row.DistanceMeters, Explanation: row.Explanation, Transfer: row.Transfer, Size: row.Size, Route: row.Route,
		CreateTime: row.CreatedAt.UTC(), ExpireTime: row.ExpiresAt.UTC(),
		OpenVersion: row.OpenVersion, CloseVersion: row.CloseVersion,
	}
}

func setOffer(create *ent.OfferCreate, o order.Offer) {
	create.SetOfferID(o.ID).SetOrderID(o.OrderID).SetCourierID(o.CourierID).SetAttempt(o.Attempt).SetState(o.State).
		SetDistanceMeters(o.DistanceMeters).SetExplanation(o.Explanation).SetTransfer(o.Transfer).
		SetCreatedAt(o.CreateTime).SetExpiresAt(Storable(o.ExpireTime)).
		SetOpenVersion(o.OpenVersion).SetCloseVersion(o.CloseVersion).SetSize(o.Size)
	if o.Route != nil {
		create.SetRoute(o.Route)
	}
}
