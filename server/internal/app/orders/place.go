package orders

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/address"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/app/addresses"
)

const quoteSeal = "quote"

// Terms is what a caller asks to have delivered.
type Terms struct {
	// Order has only what a sender may choose. A Pickup that is OnRecord is taken from its merchant.
	order.Order
	// CustomerTip is the zero Money for none.
	CustomerTip pricing.Money
	// Collection holds the cash, and goods that the customer pays for.
	city.Collection
	// PaymentCurrency is "" for the city's.
	PaymentCurrency string
	// QuoteID, if set, holds the price to a quote's.
	QuoteID string
	// Malformed is why the entrance could not read the request, or nil. It is the answer only under a new key.
	// Under a used one, the reuse is refused and recorded.
	Malformed error
}

// Senders returns whose order a request is for, with the caller's own ID filled in.
func Senders(who access.Principal, asked access.Resource) (access.Resource, error) {
	if who.Own().MerchantID != "" && asked.CustomerID != "" {
		return asked, refusal.New(refusal.PermissionDenied,
			"a merchant's order is on account, and cannot name a customer_id to pay it")
	}
	return access.Narrow(who, access.PlaceOrder, asked)
}

func (t *Terms) fillInSenders(who access.Principal) error {
	senders, err := Senders(who, access.Resource{City: t.City, MerchantID: t.MerchantID, CustomerID: t.CustomerID})
	t.MerchantID = senders.MerchantID
	t.CustomerID = senders.CustomerID
	return err
}

// Place places an order, or returns the one that the same request placed before, as it now stands.
// The request needs its key, fingerprint and origin.
func (s Service) Place(ctx context.Context, who access.Principal, terms Terms, request order.Request) (View, error) {
	request.Caller = string(who.Role) + ":" + who.Subject
	placed, err := s.PlaceUnder(ctx, who, terms, request)
	if err != nil {
		return View{}, err
	}
	return s.view(ctx, who, placed), nil
}

// PlaceUnder is Place for an entrance with keys of its own, whose request names its caller too.
func (s Service) PlaceUnder(
	ctx context.Context, who access.Principal, terms Terms, request order.Request,
) (order.Order, error) {
	if err := terms.fillInSenders(who); err != nil {
		return order.Order{}, err
	}
	shard := s.Store.Shard(terms.City)
	price := func(in city.City) (order.Order, error) {
		now := s.Store.Now()
		o, err := s.price(ctx, who, in, terms, now)
		in.EstimateReady(&o, shard.Habits(), now)
		return o, err
	}
	return shard.PlaceOrder(ctx, request, who.Actor(), price, s.Cities.OfferAtOnce)
}

// Price returns the order that would be placed, or its refusal.
func (s Service) Price(ctx context.Context, who access.Principal, in city.City, terms Terms) (order.Order, error) {
	if err := terms.fillInSenders(who); err != nil {
		return order.Order{}, err
	}
	return s.price(ctx, who, in, terms, s.Store.Now())
}

// Quote is a price that holds for a while. It is a signed basis and not a row, since most never become orders.
type Quote struct {
	ID         string
	ExpireTime time.Time
	// Order is the one that would be placed, with only the details of its stops that are for the caller.
	Order                             order.Order
	EstimatedPickup, EstimatedDropoff time.Time
	Arrival                           experience.Range
	Warnings                          []order.Warning
}

// Quote prices an order without placing it.
func (s Service) Quote(ctx context.Context, who access.Principal, terms Terms) (Quote, error) {
	if err := terms.fillInSenders(who); err != nil {
		return Quote{}, err
	}
	current, err := s.Store.Shard(terms.City).City(ctx)
	if err != nil {
		return Quote{}, err
	}
	live, err := s.Cities.Couriers(ctx, terms.City)
	if err != nil {
		return Quote{}, err
	}
	now := s.Store.Now()
	o, err := s.price(ctx, who, current, terms, now)
	if err != nil {
		return Quote{}, err
	}
	basis := o.Quote(current.Settings.Vehicles, now)
	encoded, err := json.Marshal(basis)
	if err != nil {
		return Quote{}, err
	}
	quote := Quote{ID: s.Key.Seal(quoteSeal, encoded), ExpireTime: basis.ExpireTime, Order: ViewOf(who, o).Order}
	quote.Warnings = o.Warnings(current.Settings.Vehicles)
	snapshot := live.Snapshot(now)
	o.CreateTime = now
	current.EstimateReady(&o, snapshot.Habits, now)
	quote.EstimatedPickup, quote.EstimatedDropoff = snapshot.Estimate(&o)
	quote.Arrival = snapshot.Range(&o, quote.EstimatedDropoff)
	return quote, nil
}

// price returns the order that the terms ask for, or refuses it.
func (s Service) price(
	ctx context.Context, who access.Principal, in city.City, terms Terms, now time.Time,
) (o order.Order, err error) {
	if terms.Malformed != nil {
		return o, terms.Malformed
	}
	o = terms.Order
	if err := s.locateStops(ctx, in, &o); err != nil {
		return o, err
	}
	if err := s.applyMerchant(ctx, who, in, &o, now); err != nil {
		return o, err
	}
	if err := in.Admit(&o, terms.CustomerTip, now); err != nil {
		return o, err
	}
	if err := in.AdmitCollection(&o, terms.Collection); err != nil {
		return o, err
	}
	if contact.IsPrivateCustomer(who.Own().CustomerID) {
		if err := in.AdmitPrivate(&o); err != nil {
			return o, err
		}
	}
	if o.Proof.NeedsPIN {
		o.Proof.PIN = newPIN()
	}
	if err := s.setBasis(ctx, &o, in, terms, now); err != nil {
		return o, err
	}
	if err := o.ApplyTariffs(in.Tariffs, in.Currency); err != nil {
		return o, err
	}
	return o, s.checkCredit(ctx, in, &o)
}

func (s Service) checkCredit(ctx context.Context, in city.City, o *order.Order) error {
	if _, applies := in.CreditLimit(o); !applies {
		return nil
	}
	owed, err := s.Store.Shard(in.ID).MerchantDebt(ctx, o.MerchantID)
	if err != nil {
		return err
	}
	return in.CheckCredit(o, owed)
}

// locateStops finds the points that a sender has left to an address or to their book.
func (s Service) locateStops(ctx context.Context, in city.City, o *order.Order) (err error) {
	finder := addresses.NewFinder(s.Env, in, address.OwnerOf(o.MerchantID, o.CustomerID))
	if o.Pickup, err = finder.Locate(ctx, "pickup", o.Pickup); err != nil {
		return err
	}
	o.Dropoff, err = finder.Locate(ctx, "dropoff", o.Dropoff)
	return err
}

// applyMerchant takes from a merchant's record, if there is one, all that it gives an order:
// a pickup, and the need to confirm what others place.
func (s Service) applyMerchant(
	ctx context.Context, who access.Principal, in city.City, o *order.Order, now time.Time,
) error {
	branchID := o.Pickup.BranchID
	if branchID != "" && (o.MerchantID == "" || !o.Pickup.OnRecord) {
		return refusal.Invalid("branch_id", "needs a merchant_id, and stands in place of pickup")
	}
	mustExist := in.Settings.KnownMerchantsOnly || branchID != ""
	placedByOther := who.Own().MerchantID == ""
	if o.MerchantID == "" || !o.Pickup.OnRecord && !placedByOther && !mustExist {
		return nil
	}
	record, err := s.Store.Shard(o.City).Merchant(ctx, o.MerchantID)
	switch unknown := refusal.ReasonOf(err) == refusal.NotFound; {
	case unknown && mustExist:
		return refusal.Invalid(
			"merchant_id", "%.128q is not one of this city's merchants; add them first", o.MerchantID,
		)
	case unknown:
		return nil
	case err != nil:
		return err
	}
	o.Unconfirmed = record.ConfirmsOrders && placedByOther
	if branchID != "" {
		branch, err := record.Branch(branchID)
		if err != nil {
			return err
		}
		o.Pickup = branch.Pickup
		o.Pickup.OnRecord, o.Pickup.BranchID = true, branchID
		return branch.CheckOpen(o.ReadyFrom(in.Settings.Vehicles, now).In(in.TimeZone))
	}
	if o.Pickup.OnRecord && record.Pickup != nil {
		o.Pickup = *record.Pickup
		o.Pickup.OnRecord = true
	}
	return nil
}

func newPIN() string {
	var random [8]byte
	rand.Read(random[:])
	return fmt.Sprintf("%04d", binary.BigEndian.Uint64(random[:])%10_000)
}

// setBasis takes what the price rests on from the terms' quote, or else from how things stand now.
func (s Service) setBasis(ctx context.Context, o *order.Order, in city.City, terms Terms, now time.Time) error {
	foreign, err := in.ForeignCurrency(o, terms.PaymentCurrency)
	if err != nil {
		return err
	}
	if terms.QuoteID != "" {
		quoted, err := s.unsealQuote(terms.QuoteID)
		if err != nil {
			return err
		}
		if err := quoted.CheckMerchant(o.MerchantID, in.Tariffs); err != nil {
			return err
		}
		return o.RedeemQuote(quoted, foreign, in.Settings.Vehicles, now)
	}
	rules := in.Rules(o.Pickup.Point, now)
	o.SetRoad(s.findRoute(ctx, in, o, o.Dropoff.Point).Road)
	o.ChooseBasis(in.Tariffs, rules, in.Currency, now.In(in.TimeZone))
	if foreign == "" {
		return nil
	}
	rate, err := s.Store.Shard(in.ID).Rate(ctx, foreign, now)
	o.Bill.Rate = &rate
	o.Bill.StaleRate = now.Sub(rate.EffectiveTime) > rules.RateFreshFor.Duration
	return err
}

func (s Service) unsealQuote(id string) (quoted order.Quote, err error) {
	encoded, genuine := s.Key.Unseal(quoteSeal, id)
	if !genuine || json.Unmarshal(encoded, &quoted) != nil {
		return quoted, &refusal.Error{
			Reason:  refusal.QuoteMismatch,
			Field:   "quote_id",
			Message: "is not the id of a quote from this server, whole and unchanged",
		}
	}
	return quoted, nil
}
