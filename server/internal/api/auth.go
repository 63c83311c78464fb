package api

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/metadata"
	grpcpeer "google.golang.org/grpc/peer"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/peer"
)

var (
	admins   = []access.Role{access.Admin}
	staff    = []access.Role{access.Admin, access.Dispatcher}
	couriers = []access.Role{access.Courier}
	trackers = []access.Role{access.Tracker}
	partners = []access.Role{access.Admin, access.Merchant}
	workers  = []access.Role{access.Admin, access.Dispatcher, access.Courier}
	parties  = []access.Role{access.Admin, access.Dispatcher, access.Merchant, access.Customer, access.Courier}
	senders  = []access.Role{access.Admin, access.Dispatcher, access.Merchant, access.Customer}
)

// rolesByMethod says who may call what. Nobody may call a method that is missing.
// Handlers narrow it further, to what is the caller's own.
var rolesByMethod = map[string][]access.Role{
	pb.CityService_CreateCity_FullMethodName:           admins,
	pb.CityService_GetCity_FullMethodName:              access.TokenRoles(),
	pb.CityService_ListCities_FullMethodName:           access.TokenRoles(),
	pb.CityService_UpdateCity_FullMethodName:           admins,
	pb.CityService_GetSettings_FullMethodName:          staff,
	pb.CityService_TrySettings_FullMethodName:          staff,
	pb.CityService_UpdateSettings_FullMethodName:       staff,
	pb.CityService_ListSettingsVersions_FullMethodName: staff,

	pb.MerchantService_CreateMerchant_FullMethodName: staff,
	pb.MerchantService_GetMerchant_FullMethodName:    {access.Admin, access.Dispatcher, access.Merchant},
	pb.MerchantService_ListMerchants_FullMethodName:  staff,
	pb.MerchantService_UpdateMerchant_FullMethodName: {access.Admin, access.Dispatcher, access.Merchant},

	pb.CourierService_CreateCourier_FullMethodName:        staff,
	pb.CourierService_GetCourier_FullMethodName:           {access.Admin, access.Dispatcher, access.Courier},
	pb.CourierService_ListCouriers_FullMethodName:         staff,
	pb.CourierService_UpdateCourier_FullMethodName:        staff,
	pb.CourierService_CreateCourierLink_FullMethodName:    staff,
	pb.CourierService_RevokeCourierTokens_FullMethodName:  staff,
	pb.CourierService_SuspendCourier_FullMethodName:       staff,
	pb.CourierService_ReinstateCourier_FullMethodName:     staff,
	pb.CourierService_SearchNearbyCouriers_FullMethodName: staff,

	pb.CourierStreamService_Connect_FullMethodName: couriers,
	pb.WorkService_GetWork_FullMethodName:          couriers,
	pb.WorkService_WatchWork_FullMethodName:        couriers,
	pb.WorkService_RunCommand_FullMethodName:       couriers,
	pb.WorkService_ReportFixes_FullMethodName:      couriers,
	pb.WorkService_ListPool_FullMethodName:         couriers,

	pb.OrderService_CreateQuote_FullMethodName:      senders,
	pb.OrderService_CreateOrder_FullMethodName:      senders,
	pb.OrderService_GetOrder_FullMethodName:         senders,
	pb.OrderService_ListOrders_FullMethodName:       senders,
	pb.OrderService_ListOrderEvents_FullMethodName:  senders,
	pb.OrderService_WatchOrder_FullMethodName:       senders,
	pb.OrderService_CancelOrder_FullMethodName:      senders,
	pb.OrderService_RateOrder_FullMethodName:        senders,
	pb.OrderService_ConfirmOrder_FullMethodName:     {access.Admin, access.Dispatcher, access.Merchant},
	pb.OrderService_ChangeDropoff_FullMethodName:    senders,
	pb.OrderService_CorrectOrder_FullMethodName:     admins,
	pb.OrderService_VoidPaymentEvent_FullMethodName: admins,
	pb.OrderService_TraceOrder_FullMethodName:       staff,
	pb.OrderService_GetOrderRoute_FullMethodName:    parties,
	pb.OrderService_EraseOrder_FullMethodName:       admins,
	pb.OrderService_EraseCustomer_FullMethodName:    admins,
	pb.OrderService_RecordPayment_FullMethodName:    {access.Admin, access.Payments},

	pb.DispatchService_RaiseTip_FullMethodName:          staff,
	pb.DispatchService_AssignOrder_FullMethodName:       staff,
	pb.DispatchService_ReassignOrder_FullMethodName:     staff,
	pb.DispatchService_UnassignOrder_FullMethodName:     staff,
	pb.DispatchService_AdvanceOrder_FullMethodName:      staff,
	pb.DispatchService_DismissAttention_FullMethodName:  staff,
	pb.DispatchService_BatchUpdateOrders_FullMethodName: staff,
	pb.DispatchService_ExplainOrder_FullMethodName:      staff,

	pb.ZoneService_ImportZones_FullMethodName: staff,
	pb.ZoneService_GetZone_FullMethodName:     staff,
	pb.ZoneService_ListZones_FullMethodName:   staff,
	pb.ZoneService_UpdateZone_FullMethodName:  staff,
	pb.ZoneService_DeleteZone_FullMethodName:  staff,

	pb.PricingService_CreateTariff_FullMethodName:       admins,
	pb.PricingService_EndTariff_FullMethodName:          admins,
	pb.PricingService_PreviewTariff_FullMethodName:      staff,
	pb.PricingService_ListTariffs_FullMethodName:        staff,
	pb.PricingService_CreateExchangeRate_FullMethodName: {access.Admin, access.Payments},
	pb.PricingService_ListExchangeRates_FullMethodName:  {access.Admin, access.Dispatcher, access.Payments},

	pb.ReportService_GetReport_FullMethodName: {access.Admin, access.Dispatcher, access.Merchant, access.Courier, access.Payments},

	pb.BoardService_WatchBoard_FullMethodName: staff,

	pb.TrackingService_CreateTrackingLink_FullMethodName: senders,
	pb.TrackingService_GetTracking_FullMethodName:        trackers,
	pb.TrackingService_WatchTracking_FullMethodName:      trackers,
	pb.TrackingService_RateDelivery_FullMethodName:       trackers,

	pb.TokenService_CreateToken_FullMethodName: admins,

	pb.ClusterService_GetCluster_FullMethodName: admins,

	pb.EventService_ListEvents_FullMethodName: {access.Admin, access.Dispatcher, access.Merchant},

	pb.WebhookService_CreateWebhook_FullMethodName:       partners,
	pb.WebhookService_GetWebhook_FullMethodName:          partners,
	pb.WebhookService_ListWebhooks_FullMethodName:        partners,
	pb.WebhookService_UpdateWebhook_FullMethodName:       partners,
	pb.WebhookService_DeleteWebhook_FullMethodName:       partners,
	pb.WebhookService_RotateWebhookSecret_FullMethodName: partners,
	pb.WebhookService_ListDeadLetters_FullMethodName:     partners,
	pb.WebhookService_ReplayDeadLetters_FullMethodName:   partners,

	pb.ApiKeyService_CreateApiKey_FullMethodName: admins,
	pb.ApiKeyService_ListApiKeys_FullMethodName:  partners,
	pb.ApiKeyService_RotateApiKey_FullMethodName: partners,
	pb.ApiKeyService_RevokeApiKey_FullMethodName: partners,

	pb.FileService_UploadFile_FullMethodName:     workers,
	pb.FileService_DownloadFile_FullMethodName:   parties,
	pb.FileService_ListDocuments_FullMethodName:  workers,
	pb.FileService_DeleteDocument_FullMethodName: staff,
}

// public reports whether a method needs no token. These tell only what the
// published API and an open port already do, or are served only to other nodes.
func public(method string) bool {
	return strings.HasPrefix(method, "/grpc.health.") || strings.HasPrefix(method, "/grpc.reflection.") || method == peer.FollowMethod
}

// caller is the holder of a verified token.
type caller struct{ access.Principal }

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	who, _ := ctx.Value(callerKey{}).(caller)
	return who
}

// authorize returns a context that holds the caller, if they may call the method.
func (a *API) authorize(ctx context.Context, method string) (context.Context, error) {
	var scheme, signed string
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) > 0 {
		scheme, signed, _ = strings.Cut(values[0], " ")
	}
	if !strings.EqualFold(scheme, "Bearer") || signed == "" {
		return nil, refusal.New(refusal.TokenInvalid,
			`send a token in the header "Authorization: Bearer TOKEN"; "courierd token" makes one`)
	}
	id, err := a.verify(ctx, strings.TrimSpace(signed))
	if err != nil {
		return nil, err
	}
	if from, known := grpcpeer.FromContext(ctx); known {
		a.Probation.Pass(from.Addr)
	}
	if roles := rolesByMethod[method]; !slices.Contains(roles, id.Role) {
		return nil, refusal.New(refusal.PermissionDenied, "%s is for the roles %v, and this token's is %s", method[1:], roles, id.Role)
	}
	return context.WithValue(ctx, callerKey{}, caller{id}), nil
}

// verify takes this server's tokens, API keys, tracking links, and the identity provider's tokens.
func (a *API) verify(ctx context.Context, signed string) (id access.Principal, err error) {
	if key, isKey := token.ParseAPIKey(signed); isKey {
		return a.verifyAPIKey(ctx, key)
	}
	if token.IsTracking(signed) {
		return a.Key.VerifyTracking(signed)
	}
	if a.Provider != nil && a.Provider.Issued(signed) {
		id, err = a.Provider.Verify(ctx, signed)
	} else {
		id, err = a.Verifier.Verify(signed)
	}
	if err == nil && id.Role == access.Courier {
		err = a.checkRevocation(ctx, id)
	}
	return id, err
}

func (c caller) isStaff() bool { return slices.Contains(staff, c.Role) }

func (c caller) actor() order.Actor { return order.Actor{Role: string(c.Role), ID: c.Subject} }

func (c caller) checkCity(city string) error {
	if c.Covers(city) {
		return nil
	}
	return refusal.New(refusal.PermissionDenied, "this token is valid only in city %q", c.City)
}

// checkSelf lets staff at any record, and others only at their own.
func (c caller) checkSelf(id string) error {
	if c.isStaff() || c.Subject == id {
		return nil
	}
	return refusal.New(refusal.PermissionDenied, "this token is for %s %q, and no other", c.Role, c.Subject)
}

// own returns the ID that a request's field for a role must have: the caller's
// own if the role is theirs, and otherwise whatever was given.
func (c caller) own(role access.Role, given string) (string, error) {
	switch {
	case c.Role != role:
		return given, nil
	case given == "":
		return c.Subject, nil
	}
	return given, c.checkSelf(given)
}

func (c caller) sees(o order.Order) bool {
	return c.isStaff() ||
		c.Role == access.Merchant && o.MerchantID == c.Subject ||
		c.Role == access.Customer && o.CustomerID == c.Subject
}
