package api

import (
	"math"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/board"
)

type boardService struct {
	pb.UnsafeBoardServiceServer
	*API
}

func (s boardService) WatchBoard(request *pb.WatchBoardRequest, stream grpc.ServerStreamingServer[pb.WatchBoardResponse]) error {
	ctx := stream.Context()
	city, err := s.Fleet.City(ctx, request.GetCity())
	if err != nil {
		return err
	}
	var couriers sentRows[*pb.BoardCourier]
	var orders sentRows[*pb.BoardOrder]
	expiry := callerOf(ctx).ExpireTime
	for expired := time.After(time.Until(expiry)); ; {
		b := s.Boards.Read(ctx, city)
		message := &pb.WatchBoardResponse{Time: timeProto(b.Time), OrdersTime: timeProto(b.OrdersTime), Figures: figuresProto(b)}
		message.Couriers, message.RemovedCourierIds = couriers.update(lists.Map(b.Couriers, boardCourierProto))
		message.Orders, message.RemovedOrderIds = orders.update(lists.Map(b.Orders, boardOrderProto))
		if err := stream.Send(message); err != nil {
			return err
		}
		select {
		case <-time.After(board.Every):
		case <-expired:
			return token.Expired(expiry)
		case <-s.Stopping:
			return errStopping
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

type boardRow interface {
	proto.Message
	GetId() string
}

// sentRows is what one watcher has, by ID.
type sentRows[Row boardRow] map[string]Row

func (sent *sentRows[Row]) update(current []Row) (changed []Row, removedIDs []string) {
	before := *sent
	*sent = make(sentRows[Row], len(current))
	for _, row := range current {
		if old, had := before[row.GetId()]; !had || !proto.Equal(old, row) {
			changed = append(changed, row)
		}
		(*sent)[row.GetId()] = row
		delete(before, row.GetId())
	}
	for id := range before {
		removedIDs = append(removedIDs, id)
	}
	return changed, removedIDs
}

func figuresProto(b *board.Board) *pb.BoardFigures {
	return &pb.BoardFigures{
		WaitingOrders: int32(b.Waiting), OldestWaitSeconds: int32(b.OldestWait.Seconds()), FreeCouriers: int32(b.Free),
		RecentDelivered: int32(b.Recent.Delivered), RecentOnTime: int32(b.Recent.OnTime), AssignSecondsMedian: b.Recent.MedianToAssign.Seconds(),
	}
}

// coarsePoint rounds to a meter, which halves the digits to send.
func coarsePoint(p geo.Point) *pb.Point {
	return pointProto(geo.Point{Lat: math.Round(p.Lat*1e5) / 1e5, Lng: math.Round(p.Lng*1e5) / 1e5})
}

func boardCourierProto(c board.Courier) *pb.BoardCourier {
	shown := &pb.BoardCourier{
		Id: c.ID, DisplayName: c.Name, Availability: enumProto[pb.Availability](c.Availability), Reachable: c.Reachable,
		Load: int32(c.Route.Load()), LoadLimit: int32(c.LoadLimit), Route: lists.Map(c.Route, func(stop courier.Stop) *pb.Point { return coarsePoint(stop.Point) }),
	}
	if !c.Fix.Time.IsZero() {
		shown.Point = coarsePoint(c.Fix.Point)
	}
	return shown
}

func boardOrderProto(o board.Order) *pb.BoardOrder {
	return &pb.BoardOrder{
		Id: o.ID, Number: o.Number, Version: o.Version, State: enumProto[pb.OrderState](o.State), Stage: enumProto[pb.DispatchStage](o.Stage),
		Attention: lists.Map(o.Attention, enumProto[pb.Attention, order.Attention]), CourierId: o.CourierID,
		Pickup: coarsePoint(o.Pickup.Point), Dropoff: coarsePoint(o.Order.Dropoff.Point), PickupAddress: o.Pickup.Address, DropoffAddress: o.Order.Dropoff.Address,
		PromisedTime: timeProto(o.PromisedTime), EstimatedDropoffTime: estimateProto(o.Dropoff),
	}
}
