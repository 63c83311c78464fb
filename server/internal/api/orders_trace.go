package api

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/metadata"
	grpcpeer "google.golang.org/grpc/peer"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// RawUserAgent is the metadata in which the gateway passes the header on.
const RawUserAgent = "user-agent-bin"

// originOf knows the gateway by its connection in memory, which no client can fake, and believes another node.
func originOf(ctx context.Context) order.Origin {
	entryPoint, header := "GRPC", "user-agent"
	if from, known := grpcpeer.FromContext(ctx); known && from.Addr.Network() == "bufconn" {
		entryPoint, header = "REST", RawUserAgent
	}
	if isFromNode(ctx) {
		entryPoint, header = firstHeader(ctx, relayedEntryPoint), RawUserAgent
	}
	agent := strings.Join(metadata.ValueFromIncomingContext(ctx, header), " ")
	return order.Origin{EntryPoint: entryPoint, UserAgent: fmt.Sprintf("%.200s", readable(agent))}
}

func (s orderService) TraceOrder(ctx context.Context, request *pb.TraceOrderRequest) (*pb.TraceOrderResponse, error) {
	o, err := s.orders().Find(ctx, callerOf(ctx), request.GetCity(), request.GetId())
	if err != nil {
		return nil, err
	}
	fetch := func(after, limit int) ([]order.Repeat, error) {
		return s.orders().Repeats(ctx, callerOf(ctx), o.City, o.ID, after, limit)
	}
	repeats, next, err := listNumbered(request, 0, fetch, func(r order.Repeat) int { return r.ID })
	return &pb.TraceOrderResponse{
		Order:          orderProto(o),
		Caller:         o.Request.Caller,
		IdempotencyKey: readable(o.Request.Key),
		FromQuote:      o.Bill.Quoted,
		First:          requestProto(order.Repeat{Origin: o.Request.Origin, Time: o.CreateTime}),
		Repeats:        lists.Map(repeats, requestProto),
		NextPageToken:  next,
	}, err
}

func requestProto(r order.Repeat) *pb.OrderRequest {
	return &pb.OrderRequest{
		Time:       timeProto(r.Time),
		EntryPoint: enumProto[pb.EntryPoint](r.EntryPoint),
		UserAgent:  r.UserAgent,
		Refused:    r.Refused,
	}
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
