package api

import (
	"context"
	"maps"
	"slices"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (s dispatchService) ExplainOrder(
	ctx context.Context, request *pb.ExplainOrderRequest,
) (*pb.ExplainOrderResponse, error) {
	// Only the owner knows what its planner has in mind.
	if fromOwner := new(pb.ExplainOrderResponse); s.askOwner(ctx, request.GetCity(), request, fromOwner) {
		return fromOwner, nil
	}
	e, err := s.orders().Explain(ctx, callerOf(ctx), request.GetCity(), request.GetId(), request.GetCourierId())
	if err != nil {
		return nil, err
	}
	response := &pb.ExplainOrderResponse{
		Summary:  e.Summary,
		Order:    orderProto(e.Order),
		Searches: lists.Map(e.Searches, searchProto),
	}
	if e.Now != nil {
		asIfNow := order.Event{Attempt: e.Order.Attempt, Rung: e.Order.Rung, Search: e.Now}
		asIfNow.Time = e.Time
		response.Now = searchProto(asIfNow)
	}
	if verdict := e.Verdict; verdict != nil {
		response.Courier = &pb.CourierVerdict{
			Summary:   verdict.Summary,
			Exclusion: enumProto[pb.Exclusion](verdict.Exclusion),
		}
		if verdict.Candidate != nil {
			response.Courier.Candidate = candidateProto(*verdict.Candidate)
		}
	}
	return response, nil
}

func searchProto(event order.Event) *pb.Search {
	search := event.Search
	return &pb.Search{
		Time:    timeProto(event.Time),
		Attempt: int32(event.Attempt),
		Rung:    int32(event.Rung),
		// Settings hold these two by their full names.
		Mode:            pb.DispatchMode(pb.DispatchMode_value[string(search.Mode)]),
		Planner:         pb.Planner(pb.Planner_value[string(search.Planner)]),
		Trigger:         enumProto[pb.SearchTrigger](search.Trigger),
		Plan:            search.Plan,
		SettingsVersion: int32(search.SettingsVersion),
		Overrides:       search.Overrides,
		RadiusMeters:    int32(search.RadiusMeters),
		EligibleCount:   int32(search.Eligible),
		Candidates:      lists.Map(search.Candidates, candidateProto),
		Exclusions:      exclusionsProto(search.Exclusions),
		Excluded:        lists.Map(search.Excluded, excludedProto),
	}
}

func exclusionsProto(counts map[order.Exclusion]int) []*pb.ExclusionCount {
	return lists.Map(slices.Sorted(maps.Keys(counts)), func(why order.Exclusion) *pb.ExclusionCount {
		return &pb.ExclusionCount{Exclusion: enumProto[pb.Exclusion](why), Count: int32(counts[why])}
	})
}

func excludedProto(c order.Excluded) *pb.ExcludedCourier {
	return &pb.ExcludedCourier{
		CourierId:      c.CourierID,
		DistanceMeters: int32(c.Meters),
		Exclusion:      enumProto[pb.Exclusion](c.Why),
	}
}

func candidateProto(c order.Candidate) *pb.Candidate {
	return &pb.Candidate{
		CourierId:      c.CourierID,
		DistanceMeters: int32(c.Meters),
		Chosen:         c.Chosen,
		Demoted:        c.Demoted,
		CostMinutes:    c.CostMinutes,
		Score:          c.Score.Total(),
		DistanceScore:  c.Score.Distance,
		RatingScore:    c.Score.Rating,
		LoadScore:      c.Score.Load,
		HeadingScore:   c.Score.Heading,
	}
}
