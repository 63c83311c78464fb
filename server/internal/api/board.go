package api

import (
	"maps"
	"math"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/board"
)

type boardService struct {
	pb.UnsafeBoardServiceServer
	*API
}

func (s boardService) WatchBoard(
	request *pb.WatchBoardRequest, stream grpc.ServerStreamingServer[pb.WatchBoardResponse],
) error {
	ctx := stream.Context()
	var sentCouriers sentRows[*pb.BoardCourier]
	var sentOrders sentRows[*pb.BoardOrder]
	return s.couriers().WatchBoard(ctx, callerOf(ctx), request.GetCity(), func(b *board.Board) error {
		message := &pb.WatchBoardResponse{
			Time:       timeProto(b.Time),
			OrdersTime: timeProto(b.OrdersTime),
			Figures:    figuresProto(b),
		}
		message.Couriers, message.RemovedCourierIds = sentCouriers.update(lists.Map(b.Couriers, boardCourierProto))
		message.Orders, message.RemovedOrderIds = sentOrders.update(lists.Map(b.Orders, boardOrderProto))
		return stream.Send(message)
	})
}

type boardRow interface {
	proto.Message
	GetId() string
}

// sentRows is what one watcher has, by ID.
type sentRows[Row boardRow] map[string]Row

// update returns what the watcher must be told to have the current rows.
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
	return changed, slices.Collect(maps.Keys(before))
}

func figuresProto(b *board.Board) *pb.BoardFigures {
	return &pb.BoardFigures{
		WaitingOrders:       int32(b.Waiting),
		OldestWaitSeconds:   int32(b.OldestWait.Seconds()),
		FreeCouriers:        int32(b.Free),
		RecentDelivered:     int32(b.Recent.Delivered),
		RecentOnTime:        int32(b.Recent.OnTime),
		AssignSecondsMedian: b.Recent.MedianToAssign.Seconds(),
	}
}

// coarsePoint rounds to a meter, which halves the digits to send.
func coarsePoint(p geo.Point) *pb.Point {
	return pointProto(geo.Point{Lat: math.Round(p.Lat*1e5) / 1e5, Lng: math.Round(p.Lng*1e5) / 1e5})
}

func boardCourierProto(c board.Courier) *pb.BoardCourier {
	shown := &pb.BoardCourier{
		Id:           c.ID,
		DisplayName:  c.Name,
		Availability: enumProto[pb.Availability](c.Availability),
		Reachable:    c.Reachable,
		Load:         int32(c.Route.Load()),
		LoadLimit:    int32(c.LoadLimit),
		Route:        lists.Map(c.Route, func(stop courier.Stop) *pb.Point { return coarsePoint(stop.Point) }),
	}
	if !c.Fix.Time.IsZero() {
		shown.Point = coarsePoint(c.Fix.Point)
	}
	return shown
}

func boardOrderProto(o board.Order) *pb.BoardOrder {
	return &pb.BoardOrder{
		Id:                   o.ID,
		Number:               o.Number,
		Version:              o.Version,
		State:                enumProto[pb.OrderState](o.State),
		Stage:                enumProto[pb.DispatchStage](o.Stage),
		Attention:            attentionProto(o.Attention),
		CourierId:            o.CourierID,
		Pickup:               coarsePoint(o.Pickup.Point),
		Dropoff:              coarsePoint(o.Order.Dropoff.Point),
		PickupAddress:        o.Pickup.Address,
		DropoffAddress:       o.Order.Dropoff.Address,
		PromisedTime:         timeProto(o.PromisedTime),
		EstimatedDropoffTime: estimateProto(o.Dropoff),
		RunStartTime:         timeProto(o.Run.Shift.Start),
		WillBeLate:           o.Risk == dispatch.WillBeLate,
		MayBeLate:            o.Risk == dispatch.MayBeLate,
	}
}
