package api

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// RawUserAgent is the metadata in which the gateway passes the header on.
const RawUserAgent = "user-agent-bin"

// originOf knows the gateway by its connection in memory, which no client can fake.
func originOf(ctx context.Context) order.Origin {
	entryPoint, header := "GRPC", "user-agent"
	if from, known := peer.FromContext(ctx); known && from.Addr.Network() == "bufconn" {
		entryPoint, header = "REST", RawUserAgent
	}
	agent := strings.Join(metadata.ValueFromIncomingContext(ctx, header), " ")
	return order.Origin{EntryPoint: entryPoint, UserAgent: fmt.Sprintf("%.200s", readable(agent))}
}

func (s orderService) TraceOrder(ctx context.Context, request *pb.TraceOrderRequest) (*pb.TraceOrderResponse, error) {
	id := request.GetId()
	numbered, err := s.Store.Shard(request.GetCity()).Orders(ctx, store.OrderFilter{Number: id}, store.Page{Size: 1})
	if err != nil {
		return nil, err
	}
	if len(numbered) > 0 {
		id = numbered[0].ID
	}
	o, err := s.visibleOrder(ctx, request.GetCity(), id)
	if err != nil {
		return nil, err
	}
	repeats, next, err := listNumbered(request, 0, func(after, limit int) ([]order.Repeat, error) {
		return s.Store.Shard(o.City).Repeats(ctx, o.ID, after, limit)
	}, func(repeat order.Repeat) int { return repeat.ID })
	return &pb.TraceOrderResponse{
		Order: s.showOrder(ctx, o), Caller: o.Request.Caller, IdempotencyKey: readable(o.Request.Key), FromQuote: o.Bill.Quoted,
		First: requestProto(order.Repeat{Origin: o.Request.Origin, Time: o.CreateTime}), Repeats: lists.Map(repeats, requestProto), NextPageToken: next,
	}, err
}

func requestProto(r order.Repeat) *pb.OrderRequest {
	return &pb.OrderRequest{Time: timeProto(r.Time), EntryPoint: enumProto[pb.EntryPoint](r.EntryPoint), UserAgent: r.UserAgent, Refused: r.Refused}
}

// readable spells out the bytes of a header that are not UTF-8, which protobuf would refuse.
func readable(raw string) string {
	var text strings.Builder
	for len(raw) > 0 {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, `\x%02X`, raw[0])
		} else {
			text.WriteRune(r)
		}
		raw = raw[size:]
	}
	return text.String()
}
