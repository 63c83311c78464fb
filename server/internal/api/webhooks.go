package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/webhook"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

const (
	defaultOverlap = 24 * time.Hour
	maxOverlap     = 30 * 24 * time.Hour
)

type webhookService struct {
	pb.UnsafeWebhookServiceServer
	*API
}

func (s webhookService) CreateWebhook(ctx context.Context, request *pb.CreateWebhookRequest) (*pb.CreateWebhookResponse, error) {
	who := callerOf(ctx)
	merchantID, merchantErr := who.own(access.Merchant, request.GetWebhook().GetMerchantId())
	key, keyErr := idempotencyKey(ctx, "")
	digest := sha256.Sum256(fmt.Appendf(nil, "%s:%s %s", who.Role, who.Subject, cmp.Or(key, rand.Text())))
	given := webhook.Webhook{
		City: request.GetCity(), ID: fmt.Sprintf("wh_%x", digest[:12]), MerchantID: merchantID, Secrets: []webhook.Secret{{Text: newSecret()}},
	}
	if err := cmp.Or(merchantErr, keyErr, s.editWebhook(&given, "webhook", request.GetWebhook()), s.requireCity(ctx, given.City)); err != nil {
		return nil, err
	}
	w, err := s.Store.Shard(given.City).CreateWebhook(ctx, given)
	if err != nil {
		return nil, err
	}
	if w.URL != given.URL || w.MerchantID != given.MerchantID || !slices.Equal(w.Types, given.Types) {
		return nil, refusal.New(refusal.IdempotencyKeyReused, "this idempotency key made webhook %s, which differs; a new one needs a new key", w.ID)
	}
	shown := webhookProto(w)
	shown.Secret = w.Secrets[0].Text
	return &pb.CreateWebhookResponse{Webhook: shown}, nil
}

func newSecret() string {
	secret := make([]byte, 32)
	rand.Read(secret)
	return "whsec_" + base64.StdEncoding.EncodeToString(secret)
}

func (s webhookService) GetWebhook(ctx context.Context, request *pb.GetWebhookRequest) (*pb.GetWebhookResponse, error) {
	shown, err := s.show(ctx)(s.visibleWebhook(ctx, request))
	return &pb.GetWebhookResponse{Webhook: shown}, err
}

func (s webhookService) ListWebhooks(ctx context.Context, request *pb.ListWebhooksRequest) (*pb.ListWebhooksResponse, error) {
	merchantID, err := callerOf(ctx).own(access.Merchant, request.GetMerchantId())
	if err := cmp.Or(err, s.requireCity(ctx, request.GetCity())); err != nil {
		return nil, err
	}
	listed, next, err := listPage(request, func(page store.Page) ([]webhook.Webhook, error) {
		return s.Store.Shard(request.GetCity()).Webhooks(ctx, merchantID, page)
	}, func(w webhook.Webhook) string { return w.ID })
	response := &pb.ListWebhooksResponse{Webhooks: make([]*pb.Webhook, len(listed)), NextPageToken: next}
	for i := 0; i < len(listed) && err == nil; i++ {
		response.Webhooks[i], err = s.show(ctx)(listed[i], nil)
	}
	return response, err
}

func (s webhookService) UpdateWebhook(ctx context.Context, request *pb.UpdateWebhookRequest) (*pb.UpdateWebhookResponse, error) {
	if _, err := s.visibleWebhook(ctx, request); err != nil {
		return nil, err
	}
	shown, err := s.show(ctx)(s.Store.Shard(request.GetCity()).UpdateWebhook(ctx, request.GetId(), func(w *webhook.Webhook) error {
		changed := webhookProto(*w)
		if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
			return err
		}
		return s.editWebhook(w, "changes", changed)
	}))
	return &pb.UpdateWebhookResponse{Webhook: shown}, err
}

func (s webhookService) DeleteWebhook(ctx context.Context, request *pb.DeleteWebhookRequest) (*pb.DeleteWebhookResponse, error) {
	if _, err := s.visibleWebhook(ctx, request); err != nil {
		return nil, err
	}
	return &pb.DeleteWebhookResponse{}, s.Store.Shard(request.GetCity()).DeleteWebhook(ctx, request.GetId())
}

func (s webhookService) RotateWebhookSecret(ctx context.Context, request *pb.RotateWebhookSecretRequest) (*pb.RotateWebhookSecretResponse, error) {
	overlap, overlapErr := parseOverlap(request.GetOverlap())
	if _, err := s.visibleWebhook(ctx, request); cmp.Or(overlapErr, err) != nil {
		return nil, cmp.Or(overlapErr, err)
	}
	secret := newSecret()
	shown, err := s.show(ctx)(s.Store.Shard(request.GetCity()).UpdateWebhook(ctx, request.GetId(), func(w *webhook.Webhook) error {
		return w.Rotate(secret, overlap, s.Store.Now())
	}))
	if err != nil {
		return nil, err
	}
	shown.Secret = secret
	return &pb.RotateWebhookSecretResponse{Webhook: shown}, nil
}

func parseOverlap(given *durationpb.Duration) (time.Duration, error) {
	if given == nil {
		return defaultOverlap, nil
	}
	if overlap := given.AsDuration(); overlap >= 0 && overlap <= maxOverlap {
		return overlap.Truncate(time.Microsecond), nil
	}
	return 0, refusal.Invalid("overlap", "must be from zero to 30 days")
}

func (s webhookService) ListDeadLetters(ctx context.Context, request *pb.ListDeadLettersRequest) (*pb.ListDeadLettersResponse, error) {
	w, err := s.visibleWebhook(ctx, request)
	if err != nil {
		return nil, err
	}
	letters, next, err := listNumbered(request, 0, func(after, limit int) ([]webhook.Delivery, error) {
		return s.Store.Shard(w.City).DeadLetters(ctx, w.ID, after, limit)
	}, func(d webhook.Delivery) int { return d.ID })
	return &pb.ListDeadLettersResponse{NextPageToken: next, DeadLetters: lists.Map(letters, func(d webhook.Delivery) *pb.DeadLetter {
		return &pb.DeadLetter{Event: eventProto(d.Notice), Attempts: int32(d.Attempts), LastError: d.LastError, LastAttemptTime: timeProto(d.TryTime)}
	})}, err
}

func (s webhookService) ReplayDeadLetters(ctx context.Context, request *pb.ReplayDeadLettersRequest) (*pb.ReplayDeadLettersResponse, error) {
	w, err := s.visibleWebhook(ctx, request)
	if err != nil {
		return nil, err
	}
	count, err := s.Store.Shard(w.City).ReplayDeadLetters(ctx, w.ID, request.GetEventIds())
	return &pb.ReplayDeadLettersResponse{ReplayedCount: int32(count)}, err
}

func (s webhookService) visibleWebhook(ctx context.Context, request actRequest) (webhook.Webhook, error) {
	w, err := s.Store.Shard(request.GetCity()).Webhook(ctx, request.GetId())
	if err == nil && callerOf(ctx).checkSelf(w.MerchantID) != nil {
		return webhook.Webhook{}, store.WebhookNotFound(w.ID)
	}
	return w, err
}

// editWebhook sets the fields that can change.
func (s webhookService) editWebhook(w *webhook.Webhook, field string, given *pb.Webhook) error {
	target, err := url.Parse(given.GetUrl())
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" {
		return refusal.Invalid(field+".url", "must be a whole URL that begins with https:// or http://")
	}
	// This only tells of a mistake sooner. The guard is where the connection is made.
	if address, err := netip.ParseAddr(target.Hostname()); err == nil && given.GetUrl() != w.URL && !s.AllowPrivateWebhooks && !webhook.Public(address) {
		return refusal.Invalid(field+".url", "names a private or loopback address, which needs a server run with --allow-private-webhooks")
	}
	known := slices.Sorted(slices.Values(order.NoticeTypes()))
	for _, name := range given.GetEventTypes() {
		if !slices.Contains(known, name) {
			return refusal.Invalid(field+".event_types", "%.60q is not one of %v", name, known)
		}
	}
	w.URL, w.Types, w.Paused = given.GetUrl(), slices.Compact(slices.Sorted(slices.Values(given.GetEventTypes()))), given.GetPaused()
	return nil
}

// show returns a function that adds a webhook's backlog, unless getting the webhook has failed.
func (s webhookService) show(ctx context.Context) func(webhook.Webhook, error) (*pb.Webhook, error) {
	return func(w webhook.Webhook, err error) (*pb.Webhook, error) {
		if err != nil {
			return nil, err
		}
		backlog, err := s.Store.Shard(w.City).Backlog(ctx, w.ID)
		shown := webhookProto(w)
		shown.WaitingCount, shown.DeadLetterCount, shown.LastError = int32(backlog.Waiting), int32(backlog.Dead), backlog.LastError
		return shown, err
	}
}

func webhookProto(w webhook.Webhook) *pb.Webhook {
	return &pb.Webhook{Id: w.ID, Url: w.URL, MerchantId: w.MerchantID, EventTypes: w.Types, Paused: w.Paused, CreateTime: timeProto(w.CreateTime)}
}
