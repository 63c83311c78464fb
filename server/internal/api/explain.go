package api

import (
	"context"
	"maps"
	"slices"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const searchesShown = 100

func (s dispatchService) ExplainOrder(ctx context.Context, request *pb.ExplainOrderRequest) (*pb.ExplainOrderResponse, error) {
	// Only the owner knows what its planner has in mind.
	if response := (&pb.ExplainOrderResponse{}); s.askOwner(ctx, request.GetCity(), request, response) {
		return response, nil
	}
	city, err := s.Fleet.City(ctx, request.GetCity())
	if err != nil {
		return nil, err
	}
	history, err := s.Store.Shard(request.GetCity()).History(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	if id := request.GetCourierId(); id != "" {
		if _, err := s.Store.Shard(request.GetCity()).Courier(ctx, id); err != nil {
			return nil, err
		}
	}
	now, d := s.Store.Now().In(city.Record().TimeZone), history.Draft
	explained := city.Snapshot(now).Explain(d, history.Offers, history.Events, request.GetCourierId())
	searched := slices.DeleteFunc(history.Events, func(event order.Event) bool { return event.Search == nil })
	response := &pb.ExplainOrderResponse{
		Summary: explained.Summary, Order: s.showOrder(ctx, d.Order),
		Searches: lists.Map(searched[max(0, len(searched)-searchesShown):], searchProto),
	}
	if explained.Now != nil {
		response.Now = searchProto(order.Event{Cause: order.Cause{Time: now}, Attempt: d.Attempt, Rung: d.Rung, Search: explained.Now})
	}
	if verdict := explained.Verdict; verdict != nil {
		response.Courier = &pb.CourierVerdict{Summary: verdict.Summary, Exclusion: enumProto[pb.Exclusion](verdict.Exclusion)}
		if verdict.Candidate != nil {
			response.Courier.Candidate = candidateProto(*verdict.Candidate)
		}
	}
	return response, nil
}

func searchProto(event order.Event) *pb.Search {
	search := event.Search
	return &pb.Search{
		Time: timeProto(event.Time), Attempt: int32(event.Attempt), Rung: int32(event.Rung),
		Mode: pb.DispatchMode(pb.DispatchMode_value[string(search.Mode)]), Trigger: enumProto[pb.SearchTrigger](search.Trigger),
		Planner: pb.Planner(pb.Planner_value[string(search.Planner)]), Plan: search.Plan,
		SettingsVersion: int32(search.SettingsVersion), Overrides: search.Overrides, RadiusMeters: int32(search.RadiusMeters),
		EligibleCount: int32(search.Eligible), Candidates: lists.Map(search.Candidates, candidateProto),
		Exclusions: lists.Map(slices.Sorted(maps.Keys(search.Exclusions)), func(why order.Exclusion) *pb.ExclusionCount {
			return &pb.ExclusionCount{Exclusion: enumProto[pb.Exclusion](why), Count: int32(search.Exclusions[why])}
		}),
		Excluded: lists.Map(search.Excluded, func(c order.Excluded) *pb.ExcludedCourier {
			return &pb.ExcludedCourier{CourierId: c.CourierID, DistanceMeters: int32(c.Meters), Exclusion: enumProto[pb.Exclusion](c.Why)}
		}),
	}
}

func candidateProto(c order.Candidate) *pb.Candidate {
	return &pb.Candidate{
		CourierId: c.CourierID, DistanceMeters: int32(c.Meters), Chosen: c.Chosen, Demoted: c.Demoted, Score: c.Score.Total(), CostMinutes: c.CostMinutes,
		DistanceScore: c.Score.Distance, RatingScore: c.Score.Rating, LoadScore: c.Score.Load, HeadingScore: c.Score.Heading,
	}
}
