package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

type eventService struct {
	pb.UnsafeEventServiceServer
	*API
}

func (s eventService) ListEvents(ctx context.Context, request *pb.ListEventsRequest) (*pb.ListEventsResponse, error) {
	city := request.GetCity()
	merchantID, err := callerOf(ctx).own(access.Merchant, "")
	if err := cmp.Or(err, s.requireCity(ctx, city)); err != nil {
		return nil, err
	}
	var after store.Cursor
	if given := request.GetCursor(); given == "now" {
		after, err = s.Store.Shard(city).FeedEnd(ctx)
	} else if given != "" {
		after, err = parseCursor(city, given)
	}
	if err != nil {
		return nil, err
	}
	notices, next, err := s.Store.Shard(city).Notices(ctx, merchantID, after, min(int(cmp.Or(request.GetPageSize(), defaultPageSize)), maxPageSize))
	return &pb.ListEventsResponse{Events: lists.Map(notices, eventProto), NextCursor: cursorText(city, next)}, err
}

// cursorText names the city, since another's cursor would skip events in silence. Users store it.
func cursorText(city string, c store.Cursor) string {
	return fmt.Sprintf("%d.%d.%s", c.Batch, c.ID, city)
}

func parseCursor(city, text string) (c store.Cursor, err error) {
	if _, err := fmt.Sscanf(text, "%d.%d.", &c.Batch, &c.ID); err != nil || c.Batch < 1 || cursorText(city, c) != text {
		return c, refusal.Invalid("cursor", `is not "now" or a next_cursor of this city's events`)
	}
	return c, nil
}

func eventProto(n order.Notice) *pb.Event {
	return &pb.Event{Id: n.ID(), Type: n.Type, Timestamp: timeProto(n.Time), Data: &pb.EventData{
		City: n.City, OrderId: n.OrderID, OrderNumber: n.Number, Version: n.Version, State: enumProto[pb.OrderState](n.State),
		MerchantId: n.MerchantID, CustomerId: n.CustomerID, Reference: n.Reference, CourierId: n.CourierID, CourierName: n.CourierName,
		Sandbox: n.Sandbox, PromisedTime: timeProto(n.Promised), Attention: lists.Map(n.Attention, enumProto[pb.Attention, order.Attention]),
	}}
}

// EventJSON returns an event as REST shows it, less the spaces that protojson adds at random.
func EventJSON(n order.Notice) ([]byte, error) {
	spaced, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(eventProto(n))
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, spaced)
	return compact.Bytes(), err
}
