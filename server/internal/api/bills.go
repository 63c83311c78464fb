package api

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (s orderService) RecordPayment(ctx context.Context, request *pb.RecordPaymentRequest) (*pb.RecordPaymentResponse, error) {
	p := order.Payment{EventID: request.GetEventId(), Kind: enumName[order.PaymentKind](request.GetKind())}
	var amountErr, occurredErr error
	if p.Amount, amountErr = parseMoney("amount", request.GetAmount()); amountErr == nil && p.Amount.Minor == 0 && p.Kind != order.PaymentFailed {
		amountErr = refusal.Invalid("amount", "is required, and must be above zero")
	}
	p.OccurTime, occurredErr = parseTime("occurred_at", request.GetOccurredAt())
	city, cityErr := s.Store.Shard(request.GetCity()).City(ctx)
	if err := cmp.Or(amountErr, occurredErr, cityErr); err != nil {
		return nil, err
	}
	o, err := s.Store.Shard(city.ID).RecordPayment(ctx, request.GetId(), p, callerOf(ctx).actor())
	if err != nil {
		return nil, err
	}
	return &pb.RecordPaymentResponse{Order: s.showOrder(ctx, o)}, nil
}

func (s orderService) ChangeDropoff(ctx context.Context, request *pb.ChangeDropoffRequest) (*pb.ChangeDropoffResponse, error) {
	to, stopErr := parseStop("dropoff", request.GetDropoff())
	o, orderErr := s.visibleOrder(ctx, request.GetCity(), request.GetId())
	city, cityErr := s.Store.Shard(request.GetCity()).City(ctx)
	if err := cmp.Or(stopErr, orderErr, cityErr); err != nil {
		return nil, err
	}
	if to.Point != o.Dropoff.Point {
		_, err := order.MeasureTrip(o.Pickup.Point, to.Point, city.Center, city.Rules(o.Pickup.Point, s.Store.Now()).Settings)
		if err := cmp.Or(err, city.Zones.CheckOpen("dropoff.point", to.Point)); err != nil {
			return nil, err
		}
	}
	changed, err := s.act(ctx, request, order.Act{Kind: order.ActRedirect, Dropoff: to})
	return &pb.ChangeDropoffResponse{Order: changed}, err
}

func (s orderService) CorrectOrder(ctx context.Context, request *pb.CorrectOrderRequest) (*pb.CorrectOrderResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	unsigned, negative := proto.CloneOf(request.GetAmount()), false
	unsigned.Amount, negative = strings.CutPrefix(unsigned.GetAmount(), "-")
	minor, err := parseOwnMoney("amount", unsigned, city.Currency)
	switch {
	case err != nil:
		return nil, err
	case minor == 0:
		return nil, refusal.Invalid("amount", "is zero, and would correct nothing")
	case negative:
		minor = -minor
	}
	corrected, err := s.act(ctx, request, order.Act{Kind: order.ActCorrect, Minor: minor, Merchant: request.GetMerchant()})
	return &pb.CorrectOrderResponse{Order: corrected}, err
}

func (s orderService) VoidPaymentEvent(ctx context.Context, request *pb.VoidPaymentEventRequest) (*pb.VoidPaymentEventResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActVoid, EventID: request.GetEventId()})
	return &pb.VoidPaymentEventResponse{Order: o}, err
}

// parseOwnMoney reads an amount that must be in the city's currency, or none as 0.
func parseOwnMoney(field string, given *pb.Money, currency string) (minor int64, err error) {
	money, err := parseMoney(field, given)
	switch {
	case err != nil || given == nil:
		return 0, err
	case money.Currency != currency:
		return 0, refusal.Invalid(field+".currency", "must be the city's, %s", currency)
	case money.Minor > pricing.MaxPart:
		return 0, refusal.Invalid(field+".amount", "is over the limit of %v", money.With(pricing.MaxPart))
	}
	return money.Minor, nil
}

// showBill adds an order's money, as far as the caller may see it.
func showBill(shown *pb.Order, o *order.Order, who caller) {
	b, standing := &o.Bill, o.Standing()
	shown.PriceLines, shown.TariffVersion = linesProto(o.PriceLines(), o.Price), int32(b.FareVersion)
	shown.ExchangeRate, shown.PaymentPrice = rateProto(b.Rate, b.StaleRate), moneyProto(o.InPaymentCurrency(o.Price.Minor))
	shown.Total, shown.CancelledBy = moneyProto(o.Total()), enumProto[pb.Canceller](b.Cancellation.By)
	shown.Repricings = lists.Map(b.Repricings, func(r order.Repricing) *pb.Repricing {
		return &pb.Repricing{Time: timeProto(r.Time), PreviousDistanceMeters: int32(r.PreviousMeters), Difference: moneyProto(o.Price.With(r.Minor))}
	})
	shown.Payment = &pb.OrderPayment{
		Status: enumProto[pb.PaymentStatus](standing.Status), Due: moneyProto(standing.Due), Paid: moneyProto(standing.Paid),
		Refunded: moneyProto(standing.Refunded), RefundDue: moneyProto(standing.RefundDue),
	}
	switch o.State {
	case order.Created:
		shown.Payment.ExpireTime = timeProto(o.StepEndTime)
	case order.Cancelled:
		shown.CancellationFee = moneyProto(o.Price.With(b.Cancellation.FeeMinor))
	}
	if who.Role != access.Merchant || o.CustomerID == "" {
		shown.Payment.Events = lists.Map(b.Payments, func(p order.Payment) *pb.PaymentEvent {
			return &pb.PaymentEvent{
				EventId: p.EventID, Kind: enumProto[pb.PaymentKind](p.Kind), Amount: moneyProto(p.Amount), OccurredAt: timeProto(p.OccurTime), Void: p.Void,
			}
		})
		shown.Payment.Mismatches = lists.Map(standing.Mismatches, func(m order.Mismatch) *pb.Mismatch {
			return &pb.Mismatch{Kind: enumProto[pb.MismatchKind](m.Kind), Amount: moneyProto(m.Amount), EventId: m.EventID}
		})
	}
	if who.isStaff() || who.Role == access.Payments {
		shown.Payment.ExchangeLoss = moneyProto(standing.ExchangeLoss)
	}
	if who.isStaff() {
		shown.CourierPay, shown.LadderTip = moneyProto(o.CourierPay), moneyProto(o.Tip)
		shown.PayLines, shown.PayTariffVersion = linesProto(b.Pay.Lines, o.CourierPay), int32(b.PayVersion)
	}
}

func linesProto(lines []pricing.Line, total pricing.Money) []*pb.PriceLine {
	return lists.Map(lines, func(line pricing.Line) *pb.PriceLine {
		return &pb.PriceLine{Kind: enumProto[pb.PriceLineKind](line.Kind), Detail: line.Detail, Amount: moneyProto(total.With(line.Minor))}
	})
}

func rateProto(rate *pricing.Rate, stale bool) *pb.ExchangeRate {
	if rate == nil {
		return nil
	}
	return &pb.ExchangeRate{Currency: rate.Currency, Units: int32(rate.Units), Rate: rate.Value, EffectiveTime: timeProto(rate.EffectiveTime), Stale: stale}
}
