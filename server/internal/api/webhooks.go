package api

import (
	"context"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/webhook"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/events"
	"github.com/courierd/courierd/store"
)

type webhookService struct {
	pb.UnsafeWebhookServiceServer
	*API
}

func (s webhookService) CreateWebhook(
	ctx context.Context, request *pb.CreateWebhookRequest,
) (*pb.CreateWebhookResponse, error) {
	key, err := idempotencyKey(ctx, "")
	if err != nil {
		return nil, err
	}
	merchantID := request.GetWebhook().GetMerchantId()
	target := targetOf(request.GetWebhook())
	w, err := s.events().CreateWebhook(ctx, callerOf(ctx), request.GetCity(), merchantID, target, key)
	return &pb.CreateWebhookResponse{Webhook: webhookProto(w)}, err
}

func (s webhookService) GetWebhook(ctx context.Context, request *pb.GetWebhookRequest) (*pb.GetWebhookResponse, error) {
	w, err := s.events().Webhook(ctx, callerOf(ctx), request.GetCity(), request.GetId())
	return &pb.GetWebhookResponse{Webhook: webhookProto(w)}, err
}

func (s webhookService) ListWebhooks(
	ctx context.Context, request *pb.ListWebhooksRequest,
) (*pb.ListWebhooksResponse, error) {
	fetch := func(page store.Page) ([]events.Webhook, error) {
		return s.events().Webhooks(ctx, callerOf(ctx), request.GetCity(), request.GetMerchantId(), page)
	}
	found, next, err := listPage(request, fetch, func(w events.Webhook) string { return w.ID })
	return &pb.ListWebhooksResponse{Webhooks: lists.Map(found, webhookProto), NextPageToken: next}, err
}

func (s webhookService) UpdateWebhook(
	ctx context.Context, request *pb.UpdateWebhookRequest,
) (*pb.UpdateWebhookResponse, error) {
	edit := func(stored webhook.Webhook) (events.Target, error) {
		changed := webhookProto(events.Webhook{Webhook: stored})
		err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask())
		return targetOf(changed), err
	}
	w, err := s.events().UpdateWebhook(ctx, callerOf(ctx), request.GetCity(), request.GetId(), edit)
	return &pb.UpdateWebhookResponse{Webhook: webhookProto(w)}, err
}

func (s webhookService) DeleteWebhook(
	ctx context.Context, request *pb.DeleteWebhookRequest,
) (*pb.DeleteWebhookResponse, error) {
	return &pb.DeleteWebhookResponse{}, s.events().DeleteWebhook(ctx, callerOf(ctx), request.GetCity(), request.GetId())
}

func (s webhookService) RotateWebhookSecret(
	ctx context.Context, request *pb.RotateWebhookSecretRequest,
) (*pb.RotateWebhookSecretResponse, error) {
	overlap := optionalDuration(request.GetOverlap())
	w, err := s.events().RotateSecret(ctx, callerOf(ctx), request.GetCity(), request.GetId(), overlap)
	return &pb.RotateWebhookSecretResponse{Webhook: webhookProto(w)}, err
}

func (s webhookService) ListDeadLetters(
	ctx context.Context, request *pb.ListDeadLettersRequest,
) (*pb.ListDeadLettersResponse, error) {
	fetch := func(after, limit int) ([]webhook.Delivery, error) {
		return s.events().DeadLetters(ctx, callerOf(ctx), request.GetCity(), request.GetId(), after, limit)
	}
	found, next, err := listNumbered(request, 0, fetch, func(d webhook.Delivery) int { return d.ID })
	return &pb.ListDeadLettersResponse{DeadLetters: lists.Map(found, deadLetterProto), NextPageToken: next}, err
}

func (s webhookService) ReplayDeadLetters(
	ctx context.Context, request *pb.ReplayDeadLettersRequest,
) (*pb.ReplayDeadLettersResponse, error) {
	who := callerOf(ctx)
	count, err := s.events().ReplayDeadLetters(ctx, who, request.GetCity(), request.GetId(), request.GetEventIds())
	return &pb.ReplayDeadLettersResponse{ReplayedCount: int32(count)}, err
}

func targetOf(given *pb.Webhook) events.Target {
	return events.Target{URL: given.GetUrl(), Types: given.GetEventTypes(), Paused: given.GetPaused()}
}

func webhookProto(w events.Webhook) *pb.Webhook {
	return &pb.Webhook{
		Id:              w.ID,
		Url:             w.URL,
		MerchantId:      w.MerchantID,
		EventTypes:      w.Types,
		Paused:          w.Paused,
		Secret:          w.NewSecret,
		CreateTime:      timeProto(w.CreateTime),
		WaitingCount:    int32(w.Backlog.Waiting),
		DeadLetterCount: int32(w.Backlog.Dead),
		LastError:       w.Backlog.LastError,
	}
}

func deadLetterProto(d webhook.Delivery) *pb.DeadLetter {
	return &pb.DeadLetter{
		Event:           eventProto(d.Notice),
		Attempts:        int32(d.Attempts),
		LastError:       d.LastError,
		LastAttemptTime: timeProto(d.TryTime),
	}
}
