package api

import (
	"cmp"
	"context"
	"encoding/hex"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

type dispatchService struct {
	pb.UnsafeDispatchServiceServer
	*API
}

type actRequest interface {
	GetCity() string
	GetId() string
}

// act carries out a request about one order that the caller can see. The request's
// reason, courier and expected version, where it has them, complete the act.
func (a *API) act(ctx context.Context, request actRequest, act order.Act) (*pb.Order, error) {
	who := callerOf(ctx)
	key, err := idempotencyKey(ctx, "")
	if given, has := request.(interface{ GetIdempotencyKey() string }); has {
		key, err = requiredKey(ctx, given.GetIdempotencyKey())
	}
	if err != nil {
		return nil, err
	}
	o, err := a.visibleOrder(ctx, request.GetCity(), request.GetId())
	if err != nil {
		return nil, err
	}
	if (act.Kind == order.ActRate || act.Kind == order.ActRedirect) && who.Role == access.Merchant && o.CustomerID != "" {
		return nil, refusal.New(refusal.PermissionDenied, "this order has a customer, so that is for them to do")
	}
	if given, has := request.(*pb.CancelOrderRequest); has {
		if act.Canceller, err = who.canceller(given.GetOnBehalfOf()); err != nil {
			return nil, err
		}
	}
	act.OrderID, act.Key = o.ID, hex.EncodeToString([]byte(key))
	if given, has := request.(interface{ GetReason() string }); has {
		act.Reason = given.GetReason()
	}
	if given, has := request.(interface{ GetCourierId() string }); has {
		act.CourierID = given.GetCourierId()
	}
	if given, has := request.(interface{ GetExpectedVersion() int64 }); has {
		act.ExpectedVersion = given.GetExpectedVersion()
	}
	city, err := a.Store.Shard(o.City).City(ctx)
	if err != nil {
		return nil, err
	}
	if act.Kind == order.ActRedirect && act.Dropoff.Point != o.Dropoff.Point {
		act.Road = a.findRoute(ctx, city, &o, act.Dropoff.Point).Road
	}
	if o, err = a.Store.Shard(city.ID).Act(ctx, act, who.actor()); err != nil {
		return nil, err
	}
	return a.showOrder(ctx, o), nil
}

func (c caller) canceller(onBehalfOf pb.Canceller) (order.Canceller, error) {
	named := enumName[order.Canceller](onBehalfOf)
	switch own, isSender := map[access.Role]order.Canceller{access.Customer: order.CustomerCancels, access.Merchant: order.MerchantCancels}[c.Role]; {
	case isSender && cmp.Or(named, own) != own:
		return "", refusal.New(refusal.PermissionDenied, "only admins and dispatchers cancel on behalf of another")
	case named == order.SystemCancels:
		return "", refusal.Invalid("on_behalf_of", "cannot be the system")
	default:
		return cmp.Or(named, own), nil
	}
}

func (s orderService) CancelOrder(ctx context.Context, request *pb.CancelOrderRequest) (*pb.CancelOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActCancel})
	return &pb.CancelOrderResponse{Order: o}, err
}

func (s orderService) ConfirmOrder(ctx context.Context, request *pb.ConfirmOrderRequest) (*pb.ConfirmOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActConfirm})
	return &pb.ConfirmOrderResponse{Order: o}, err
}

func (s orderService) RateOrder(ctx context.Context, request *pb.RateOrderRequest) (*pb.RateOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActRate, Stars: int(request.GetStars()), Reason: request.GetComment()})
	return &pb.RateOrderResponse{Order: o}, err
}

func (s dispatchService) AssignOrder(ctx context.Context, request *pb.AssignOrderRequest) (*pb.AssignOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActAssign})
	return &pb.AssignOrderResponse{Order: o}, err
}

func (s dispatchService) ReassignOrder(ctx context.Context, request *pb.ReassignOrderRequest) (*pb.ReassignOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActReassign})
	return &pb.ReassignOrderResponse{Order: o}, err
}

func (s dispatchService) UnassignOrder(ctx context.Context, request *pb.UnassignOrderRequest) (*pb.UnassignOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActUnassign})
	return &pb.UnassignOrderResponse{Order: o}, err
}

func (s dispatchService) AdvanceOrder(ctx context.Context, request *pb.AdvanceOrderRequest) (*pb.AdvanceOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActAdvance, State: enumName[order.State](request.GetState())})
	return &pb.AdvanceOrderResponse{Order: o}, err
}

func (s dispatchService) DismissAttention(ctx context.Context, request *pb.DismissAttentionRequest) (*pb.DismissAttentionResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActDismiss})
	return &pb.DismissAttentionResponse{Order: o}, err
}

func (s dispatchService) RaiseTip(ctx context.Context, request *pb.RaiseTipRequest) (*pb.RaiseTipResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).KnownCity(ctx)
	if err != nil {
		return nil, err
	}
	minor, err := parseOwnMoney("tip", request.GetTip(), city.Currency)
	if err != nil {
		return nil, err
	}
	o, err := s.act(ctx, request, order.Act{Kind: order.ActRaiseTip, Minor: minor})
	return &pb.RaiseTipResponse{Order: o}, err
}

func (s dispatchService) BatchUpdateOrders(ctx context.Context, request *pb.BatchUpdateOrdersRequest) (*pb.BatchUpdateOrdersResponse, error) {
	if err := s.requireCity(ctx, request.GetCity()); err != nil {
		return nil, err
	}
	return &pb.BatchUpdateOrdersResponse{Results: lists.Map(request.GetUpdates(), func(update *pb.OrderUpdate) *pb.OrderUpdateResult {
		o, err := s.update(ctx, request.GetCity(), update)
		if err != nil {
			return &pb.OrderUpdateResult{Result: &pb.OrderUpdateResult_Refusal{Refusal: s.refusalProto(ctx, err)}}
		}
		return &pb.OrderUpdateResult{Result: &pb.OrderUpdateResult_Order{Order: o}}
	})}, nil
}

var actsOfUpdates = map[protoreflect.Name]order.ActKind{
	"assign": order.ActAssign, "reassign": order.ActReassign, "unassign": order.ActUnassign, "cancel": order.ActCancel,
}

func (s dispatchService) update(ctx context.Context, city string, update *pb.OrderUpdate) (*pb.Order, error) {
	message := update.ProtoReflect()
	which := message.WhichOneof(message.Descriptor().Oneofs().ByName("request"))
	if which == nil {
		return nil, refusal.Invalid("request", "needs one of assign, reassign, unassign and cancel")
	}
	inner := message.Mutable(which).Message()
	request, _ := inner.Interface().(actRequest)
	if cmp.Or(request.GetCity(), city) != city {
		return nil, refusal.Invalid(string(which.Name())+".city", "is not the batch's city")
	}
	inner.Set(inner.Descriptor().Fields().ByName("city"), protoreflect.ValueOfString(city))
	if err := validate(string(which.Name())+".", inner.Interface()); err != nil {
		return nil, err
	}
	return s.act(ctx, request, order.Act{Kind: actsOfUpdates[which.Name()]})
}
