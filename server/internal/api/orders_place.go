package api

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/orders"
)

func (s orderService) CreateOrder(
	ctx context.Context, request *pb.CreateOrderRequest,
) (*pb.CreateOrderResponse, error) {
	identity, err := identifyRequest(ctx, request)
	if err != nil {
		return nil, err
	}
	terms, malformed := parseTerms(request)
	terms.Malformed = malformed
	terms.QuoteID = request.GetQuoteId()
	placed, err := s.orders().Place(ctx, callerOf(ctx), terms, identity)
	if err != nil {
		return nil, err
	}
	return &pb.CreateOrderResponse{Order: orderProto(placed)}, nil
}

// identifyRequest returns what a repeat is known by. It makes no difference to the fingerprint whether
// the key came in the body, nor whether the caller named themselves.
func identifyRequest(ctx context.Context, request *pb.CreateOrderRequest) (order.Request, error) {
	key, err := requiredKey(ctx, request.GetIdempotencyKey())
	if err != nil {
		return order.Request{}, err
	}
	senders, err := orders.Senders(callerOf(ctx), access.Resource{
		City:       request.GetCity(),
		MerchantID: request.GetMerchantId(),
		CustomerID: request.GetCustomerId(),
	})
	if err != nil {
		return order.Request{}, err
	}
	canonical := proto.CloneOf(request)
	canonical.MerchantId = senders.MerchantID
	canonical.CustomerId = senders.CustomerID
	canonical.IdempotencyKey = ""
	digest, err := fingerprint(canonical)
	return order.Request{Key: key, Fingerprint: digest, Origin: originOf(ctx)}, err
}

func (s orderService) CreateQuote(
	ctx context.Context, request *pb.CreateQuoteRequest,
) (*pb.CreateQuoteResponse, error) {
	terms, err := parseTerms(request)
	if err != nil {
		return nil, err
	}
	quote, err := s.orders().Quote(ctx, callerOf(ctx), terms)
	if err != nil {
		return nil, err
	}
	o := &quote.Order
	return &pb.CreateQuoteResponse{Quote: &pb.Quote{
		Id:                    quote.ID,
		ExpireTime:            timeProto(quote.ExpireTime),
		Pickup:                stopProto(o.Pickup),
		Dropoff:               stopProto(o.Dropoff),
		DistanceMeters:        int32(o.DistanceMeters),
		DistanceSource:        distanceSourceProto(o.Road),
		Price:                 moneyProto(o.Price),
		PriceLines:            linesProto(o.PriceLines(), o.Price),
		TariffVersion:         int32(o.Bill.FareVersion),
		ExchangeRate:          rateProto(o.Bill.Rate, o.Bill.StaleRate),
		PaymentPrice:          moneyProto(o.InPaymentCurrency(o.PriceWithGoods().Minor)),
		CashAtDoor:            amountIfAny(o.CashDue(courier.Dropoff)),
		EstimatedPickupTime:   timeProto(quote.EstimatedPickup),
		EstimatedDropoffTime:  timeProto(quote.EstimatedDropoff),
		EstimatedDropoffRange: rangeProto(quote.Arrival, 0),
		Warnings:              lists.Map(quote.Warnings, warningProto),
	}}, nil
}

// termsRequest is what the requests for an order and for a quote share.
type termsRequest interface {
	collectionRequest
	GetCity() string
	GetPickup() *pb.Stop
	GetBranchId() string
	GetDropoff() *pb.Stop
	GetMerchantId() string
	GetCustomerId() string
	GetReference() string
	GetWeightGrams() int32
	GetGoodsValue() *pb.Money
	GetReadyTime() *timestamppb.Timestamp
	GetPromisedTime() *timestamppb.Timestamp
	GetWindowStartTime() *timestamppb.Timestamp
	GetVehicle() pb.Vehicle
	GetTip() *pb.Money
	GetPaymentCurrency() string
	GetRequiredProof() *pb.ProofRequirements
	GetSandboxOutcome() pb.SandboxOutcome
	GetHoldForRun() bool
	GetPlanByTime() *timestamppb.Timestamp
}

func parseTerms(request termsRequest) (orders.Terms, error) {
	var p parser
	asked := order.Order{
		City:            request.GetCity(),
		MerchantID:      request.GetMerchantId(),
		CustomerID:      request.GetCustomerId(),
		Reference:       request.GetReference(),
		Pickup:          p.optionalStop("pickup", request.GetPickup()),
		Dropoff:         p.optionalStop("dropoff", request.GetDropoff()),
		WeightGrams:     int(request.GetWeightGrams()),
		Vehicle:         enumName[courier.Vehicle](request.GetVehicle()),
		GoodsValue:      p.money("goods_value", request.GetGoodsValue()),
		ReadyTime:       p.time("ready_time", request.GetReadyTime()),
		PromisedTime:    p.time("promised_time", request.GetPromisedTime()),
		WindowStartTime: p.time("window_start_time", request.GetWindowStartTime()),
		Outcome:         enumName[order.Outcome](request.GetSandboxOutcome()),
		Proof:           parseRequirements(request.GetRequiredProof()),
	}
	asked.Run = order.Run{Wanted: request.GetHoldForRun(), PlanBy: p.time("plan_by_time", request.GetPlanByTime())}
	asked.Pickup.OnRecord = request.GetPickup() == nil
	asked.Pickup.BranchID = request.GetBranchId()
	tip := p.money("tip", request.GetTip())
	terms := orders.Terms{Order: asked, CustomerTip: tip, PaymentCurrency: request.GetPaymentCurrency()}
	terms.Collection = p.collection(request)
	return terms, p.err
}
