package api

import (
	"slices"
	"strings"

	"github.com/courierd/courierd/internal/access"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// method says who may call one, and how its calls queue.
type method struct {
	// A caller's role must have one of these actions. The use case then checks whose the resource is.
	actions []access.Action
	load    workload
	// forAnybody is true if it needs no token.
	forAnybody bool
}

// Those that hash a password have a queue of their own, in package password.
var anybody = method{forAnybody: true, load: unqueued}

// These queue as any other read does.
var thePublic = method{forAnybody: true, load: ordinary}

func allow(load workload, actions ...access.Action) method {
	return method{actions: actions, load: load}
}

// methods is the one table of who may call what. Nobody may call a method that is missing.
var methods = map[string]method{
	pb.CityService_CreateCity_FullMethodName:           allow(ordinary, access.ManageCities),
	pb.CityService_GetCity_FullMethodName:              allow(ordinary, access.ReadCity),
	pb.CityService_ListCities_FullMethodName:           allow(ordinary, access.ReadCity),
	pb.CityService_UpdateCity_FullMethodName:           allow(ordinary, access.ManageCities),
	pb.CityService_GetSettings_FullMethodName:          allow(ordinary, access.ReadSetup),
	pb.CityService_TrySettings_FullMethodName:          allow(trying, access.EditSetup),
	pb.CityService_UpdateSettings_FullMethodName:       allow(underWay, access.EditSetup, access.KeepBooks),
	pb.CityService_ListSettingsVersions_FullMethodName: allow(ordinary, access.ReadSetup),

	pb.MerchantService_CreateMerchant_FullMethodName: allow(ordinary, access.AddMerchants),
	pb.MerchantService_GetMerchant_FullMethodName:    allow(ordinary, access.ReadMerchant),
	pb.MerchantService_ListMerchants_FullMethodName:  allow(ordinary, access.ListMerchants),
	pb.MerchantService_UpdateMerchant_FullMethodName: allow(ordinary, access.EditMerchant),

	pb.MerchantService_SuspendMerchant_FullMethodName:   allow(underWay, access.AddMerchants),
	pb.MerchantService_ReinstateMerchant_FullMethodName: allow(ordinary, access.AddMerchants),
	pb.MerchantService_SaveBranch_FullMethodName:        allow(ordinary, access.EditMerchant),
	pb.MerchantService_DeleteBranch_FullMethodName:      allow(ordinary, access.EditMerchant),

	pb.RepeatingOrderService_SaveRepeatingOrder_FullMethodName:   allow(ordinary, access.EditMerchant),
	pb.RepeatingOrderService_ListRepeatingOrders_FullMethodName:  allow(ordinary, access.EditMerchant),
	pb.RepeatingOrderService_DeleteRepeatingOrder_FullMethodName: allow(ordinary, access.EditMerchant),

	pb.OrderImportService_ImportOrders_FullMethodName: allow(reporting, access.EditMerchant),

	pb.AddressService_SearchAddresses_FullMethodName:        allow(ordinary, access.PlaceOrder),
	pb.AddressService_ListAddressBook_FullMethodName:        allow(ordinary, access.PlaceOrder),
	pb.AddressService_SaveAddressBookEntry_FullMethodName:   allow(ordinary, access.PlaceOrder),
	pb.AddressService_DeleteAddressBookEntry_FullMethodName: allow(ordinary, access.PlaceOrder),
	pb.AddressService_GetAddressList_FullMethodName:         allow(ordinary, access.ReadSetup),
	pb.AddressService_ImportAddresses_FullMethodName:        allow(reporting, access.EditSetup),

	pb.ContactService_GetContactSettings_FullMethodName:    allow(ordinary, access.ReadSetup),
	pb.ContactService_UpdateContactSettings_FullMethodName: allow(ordinary, access.ManageCities),
	pb.ContactService_ListOrderMessages_FullMethodName:     allow(ordinary, access.ReadContacts),
	pb.ContactService_DraftOrderMessage_FullMethodName:     allow(ordinary, access.ShareTracking),

	pb.CustomerService_ListOrderingCities_FullMethodName: thePublic,
	pb.CustomerService_SendCustomerCode_FullMethodName:   thePublic,
	pb.CustomerService_SignInCustomer_FullMethodName:     thePublic,

	pb.CourierService_CreateCourier_FullMethodName:        allow(ordinary, access.ManageCouriers),
	pb.CourierService_GetCourier_FullMethodName:           allow(ordinary, access.ReadCourier),
	pb.CourierService_ListCouriers_FullMethodName:         allow(ordinary, access.ListCouriers),
	pb.CourierService_UpdateCourier_FullMethodName:        allow(ordinary, access.ManageCouriers),
	pb.CourierService_CreateCourierLink_FullMethodName:    allow(ordinary, access.ManageCouriers),
	pb.CourierService_RevokeCourierTokens_FullMethodName:  allow(underWay, access.ManageCouriers),
	pb.CourierService_SuspendCourier_FullMethodName:       allow(underWay, access.ManageCouriers),
	pb.CourierService_ReinstateCourier_FullMethodName:     allow(ordinary, access.ManageCouriers),
	pb.CourierService_TakeCourierOffline_FullMethodName:   allow(underWay, access.ManageCouriers),
	pb.CourierService_ImportCouriers_FullMethodName:       allow(reporting, access.ManageCouriers),
	pb.CourierService_SearchNearbyCouriers_FullMethodName: allow(unqueued, access.WatchFleet),

	pb.CourierStreamService_Connect_FullMethodName: allow(unqueued, access.Work),
	pb.WorkService_GetWork_FullMethodName:          allow(underWay, access.Work),
	pb.WorkService_WatchWork_FullMethodName:        allow(unqueued, access.Work),
	pb.WorkService_RunCommand_FullMethodName:       allow(underWay, access.Work),
	pb.WorkService_ReportFixes_FullMethodName:      allow(unqueued, access.ReportFixes),
	pb.WorkService_GetWorkDay_FullMethodName:       allow(ordinary, access.Work),
	pb.WorkService_GetPastJob_FullMethodName:       allow(ordinary, access.Work),
	pb.WorkService_ListPool_FullMethodName:         allow(unqueued, access.Work),

	pb.WorkService_GetDevices_FullMethodName:        allow(ordinary, access.Work),
	pb.WorkService_SubscribePush_FullMethodName:     allow(ordinary, access.Work),
	pb.WorkService_UnsubscribePush_FullMethodName:   allow(ordinary, access.Work),
	pb.WorkService_CreateDeviceToken_FullMethodName: allow(ordinary, access.Work),
	pb.WorkService_RevokeDeviceToken_FullMethodName: allow(ordinary, access.Work),

	pb.OrderService_CreateQuote_FullMethodName:      allow(ordinary, access.PlaceOrder),
	pb.OrderService_CreateOrder_FullMethodName:      allow(newOrder, access.PlaceOrder),
	pb.OrderService_GetOrder_FullMethodName:         allow(ordinary, access.ReadOrder),
	pb.OrderService_ListOrders_FullMethodName:       allow(ordinary, access.ReadOrder),
	pb.OrderService_ListOrderEvents_FullMethodName:  allow(ordinary, access.ReadOrder),
	pb.OrderService_WatchOrder_FullMethodName:       allow(unqueued, access.ReadOrder),
	pb.OrderService_CancelOrder_FullMethodName:      allow(underWay, access.CancelOrder),
	pb.OrderService_RateOrder_FullMethodName:        allow(ordinary, access.RateOrder),
	pb.OrderService_ConfirmOrder_FullMethodName:     allow(underWay, access.ConfirmOrder),
	pb.OrderService_ChangeDropoff_FullMethodName:    allow(underWay, access.EditOrder),
	pb.OrderService_UpdateOrder_FullMethodName:      allow(underWay, access.EditOrder),
	pb.OrderService_CorrectOrder_FullMethodName:     allow(ordinary, access.CorrectMoney),
	pb.OrderService_VoidPaymentEvent_FullMethodName: allow(ordinary, access.CorrectMoney),
	pb.OrderService_TraceOrder_FullMethodName:       allow(ordinary, access.InspectOrder),
	pb.OrderService_GetOrderRoute_FullMethodName:    allow(ordinary, access.ReadRoute),
	pb.OrderService_EraseOrder_FullMethodName:       allow(ordinary, access.ErasePersonalData),
	pb.OrderService_EraseCustomer_FullMethodName:    allow(ordinary, access.ErasePersonalData),
	pb.OrderService_RecordPayment_FullMethodName:    allow(underWay, access.RecordPayments),

	pb.DispatchService_RaiseTip_FullMethodName:          allow(underWay, access.Dispatch),
	pb.DispatchService_AssignOrder_FullMethodName:       allow(underWay, access.Dispatch),
	pb.DispatchService_ReassignOrder_FullMethodName:     allow(underWay, access.Dispatch),
	pb.DispatchService_UnassignOrder_FullMethodName:     allow(underWay, access.Dispatch),
	pb.DispatchService_AdvanceOrder_FullMethodName:      allow(underWay, access.Dispatch),
	pb.DispatchService_DismissAttention_FullMethodName:  allow(underWay, access.Dispatch),
	pb.DispatchService_SettleClaim_FullMethodName:       allow(underWay, access.Dispatch),
	pb.DispatchService_BatchUpdateOrders_FullMethodName: allow(underWay, access.Dispatch),
	pb.DispatchService_NoteComplaint_FullMethodName:     allow(ordinary, access.Dispatch),
	pb.DispatchService_ListComplaints_FullMethodName:    allow(ordinary, access.InspectOrder),
	pb.DispatchService_ExplainOrder_FullMethodName:      allow(ordinary, access.InspectOrder),

	pb.RunService_HoldOrders_FullMethodName:     allow(ordinary, access.Dispatch),
	pb.RunService_PlanRuns_FullMethodName:       allow(unqueued, access.Dispatch),
	pb.RunService_CheckRuns_FullMethodName:      allow(ordinary, access.Dispatch),
	pb.RunService_PublishRuns_FullMethodName:    allow(underWay, access.Dispatch),
	pb.RunService_ListRuns_FullMethodName:       allow(ordinary, access.ReadRuns),
	pb.RunService_RedeliverOrder_FullMethodName: allow(newOrder, access.Dispatch),

	pb.TripService_ImportTrips_FullMethodName:   allow(ordinary, access.EditSetup),
	pb.TripService_EstimateTrips_FullMethodName: allow(ordinary, access.ReadSetup),

	pb.ZoneService_ImportZones_FullMethodName: allow(ordinary, access.EditSetup),
	pb.ZoneService_GetZone_FullMethodName:     allow(ordinary, access.ReadSetup),
	pb.ZoneService_ListZones_FullMethodName:   allow(ordinary, access.ReadSetup),
	pb.ZoneService_UpdateZone_FullMethodName:  allow(underWay, access.EditSetup),
	pb.ZoneService_DeleteZone_FullMethodName:  allow(ordinary, access.EditSetup),

	pb.PricingService_CreateTariff_FullMethodName:       allow(ordinary, access.ManageTariffs),
	pb.PricingService_EndTariff_FullMethodName:          allow(ordinary, access.ManageTariffs),
	pb.PricingService_PreviewTariff_FullMethodName:      allow(ordinary, access.ReadSetup),
	pb.PricingService_ListTariffs_FullMethodName:        allow(ordinary, access.ReadSetup),
	pb.PricingService_CreateExchangeRate_FullMethodName: allow(ordinary, access.AddRates),
	pb.PricingService_ListExchangeRates_FullMethodName:  allow(ordinary, access.ReadRates),

	pb.ReportService_GetOrderBooks_FullMethodName: allow(ordinary, access.ReadCourierPay),
	pb.ReportService_GetReport_FullMethodName: allow(reporting,
		access.ReadCompanyReports, access.ReadCourierReports, access.ReadMerchantReports, access.ReadMismatches),

	pb.CashService_GetCourierCash_FullMethodName:  allow(ordinary, access.ReadCourierReports),
	pb.CashService_ListCashHolders_FullMethodName: allow(ordinary, access.ReadCompanyReports),
	pb.CashService_HandInCash_FullMethodName:      allow(ordinary, access.HandleCash),
	pb.CashService_HandOutCash_FullMethodName:     allow(ordinary, access.HandleCash),
	pb.CashService_WriteOffCash_FullMethodName:    allow(ordinary, access.KeepBooks),
	pb.CashService_UndoMovement_FullMethodName:    allow(ordinary, access.KeepBooks),
	pb.CashService_ListMovements_FullMethodName: allow(
		ordinary,
		access.ReadCourierReports,
		access.ReadMerchantReports,
	),

	pb.InvoiceService_GetMerchantBalance_FullMethodName:    allow(ordinary, access.ReadMerchantReports),
	pb.InvoiceService_ListMerchantBalances_FullMethodName:  allow(ordinary, access.ReadCompanyReports),
	pb.InvoiceService_SetMerchantTerms_FullMethodName:      allow(ordinary, access.KeepBooks),
	pb.InvoiceService_RecordMerchantPayment_FullMethodName: allow(ordinary, access.KeepBooks),
	pb.InvoiceService_IssueInvoices_FullMethodName:         allow(reporting, access.KeepBooks),
	pb.InvoiceService_ListInvoices_FullMethodName:          allow(ordinary, access.ReadMerchantReports),
	pb.InvoiceService_GetInvoice_FullMethodName:            allow(ordinary, access.ReadMerchantReports),
	pb.InvoiceService_CreditInvoice_FullMethodName:         allow(ordinary, access.KeepBooks),
	pb.InvoiceService_GetBooks_FullMethodName:              allow(ordinary, access.ReadCompanyReports),
	pb.InvoiceService_OpenBooks_FullMethodName:             allow(reporting, access.KeepBooks),

	pb.PayRunService_CreatePayRun_FullMethodName:   allow(reporting, access.KeepBooks),
	pb.PayRunService_ListPayRuns_FullMethodName:    allow(ordinary, access.KeepBooks),
	pb.PayRunService_GetPayRun_FullMethodName:      allow(ordinary, access.KeepBooks),
	pb.PayRunService_AdjustPayRun_FullMethodName:   allow(ordinary, access.KeepBooks),
	pb.PayRunService_DiscardPayRun_FullMethodName:  allow(ordinary, access.KeepBooks),
	pb.PayRunService_ApprovePayRun_FullMethodName:  allow(ordinary, access.KeepBooks),
	pb.PayRunService_MarkPayRunPaid_FullMethodName: allow(ordinary, access.KeepBooks),
	pb.PayRunService_ListPayslips_FullMethodName:   allow(ordinary, access.ReadPayslips),
	pb.PayRunService_SetBankAccount_FullMethodName: allow(ordinary, access.KeepBooks),

	pb.BoardService_WatchBoard_FullMethodName: allow(unqueued, access.WatchFleet),

	pb.TrackingService_CreateTrackingLink_FullMethodName: allow(ordinary, access.ShareTracking),
	pb.TrackingService_GetTracking_FullMethodName:        allow(ordinary, access.Track),
	pb.TrackingService_WatchTracking_FullMethodName:      allow(unqueued, access.Track),
	pb.TrackingService_RateDelivery_FullMethodName:       allow(ordinary, access.Track),
	pb.TrackingService_CorrectDropoff_FullMethodName:     allow(underWay, access.Track),

	pb.TokenService_CreateToken_FullMethodName: allow(ordinary, access.IssueTokens),

	pb.AccountService_CreateAccount_FullMethodName:   allow(ordinary, access.ManageAccounts),
	pb.AccountService_GetAccount_FullMethodName:      allow(ordinary, access.ManageAccounts),
	pb.AccountService_ListAccounts_FullMethodName:    allow(ordinary, access.ManageAccounts),
	pb.AccountService_GetAccountNames_FullMethodName: allow(ordinary, access.ReadNames),
	pb.AccountService_UpdateAccount_FullMethodName:   allow(underWay, access.ManageAccounts),
	pb.AccountService_DisableAccount_FullMethodName:  allow(underWay, access.ManageAccounts),
	pb.AccountService_EnableAccount_FullMethodName:   allow(ordinary, access.ManageAccounts),
	pb.AccountService_ResetAccount_FullMethodName:    allow(ordinary, access.ManageAccounts),

	pb.SessionService_GetSignInOptions_FullMethodName:     anybody,
	pb.SessionService_CreateFirstAdmin_FullMethodName:     anybody,
	pb.SessionService_CheckInvite_FullMethodName:          anybody,
	pb.SessionService_AcceptInvite_FullMethodName:         anybody,
	pb.SessionService_SignIn_FullMethodName:               anybody,
	pb.SessionService_RequestReset_FullMethodName:         anybody,
	pb.SessionService_BeginProviderSignIn_FullMethodName:  anybody,
	pb.SessionService_FinishProviderSignIn_FullMethodName: anybody,
	pb.SessionService_GetCaller_FullMethodName:            allow(ordinary, access.ReadCity),
	pb.SessionService_SignOut_FullMethodName:              allow(underWay, access.KeepOwnAccount),
	pb.SessionService_ChangePassword_FullMethodName:       allow(ordinary, access.KeepOwnAccount),
	pb.SessionService_BeginSecondFactor_FullMethodName:    allow(ordinary, access.KeepOwnAccount),
	pb.SessionService_ConfirmSecondFactor_FullMethodName:  allow(ordinary, access.KeepOwnAccount),
	pb.SessionService_RemoveSecondFactor_FullMethodName:   allow(ordinary, access.KeepOwnAccount),

	pb.ShiftService_ListShifts_FullMethodName: allow(ordinary, access.ReadShifts),
	pb.ShiftService_PlanShifts_FullMethodName: allow(ordinary, access.ManageCouriers),

	pb.ChangeService_ListChanges_FullMethodName: allow(ordinary, access.ReadChanges),

	pb.ClusterService_GetCluster_FullMethodName: allow(unqueued, access.ReadCluster),

	pb.EventService_ListEvents_FullMethodName: allow(ordinary, access.ReadEvents),

	pb.WebhookService_CreateWebhook_FullMethodName:       allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_GetWebhook_FullMethodName:          allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_ListWebhooks_FullMethodName:        allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_UpdateWebhook_FullMethodName:       allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_DeleteWebhook_FullMethodName:       allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_RotateWebhookSecret_FullMethodName: allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_ListDeadLetters_FullMethodName:     allow(ordinary, access.ManageWebhooks),
	pb.WebhookService_ReplayDeadLetters_FullMethodName:   allow(ordinary, access.ManageWebhooks),

	pb.ApiKeyService_CreateApiKey_FullMethodName: allow(ordinary, access.CreateAPIKeys),
	pb.ApiKeyService_ListApiKeys_FullMethodName:  allow(ordinary, access.ManageAPIKeys),
	pb.ApiKeyService_RotateApiKey_FullMethodName: allow(ordinary, access.ManageAPIKeys),
	pb.ApiKeyService_RevokeApiKey_FullMethodName: allow(ordinary, access.ManageAPIKeys),

	pb.FileService_UploadFile_FullMethodName:     allow(uploading, access.UploadFiles),
	pb.FileService_DownloadFile_FullMethodName:   allow(downloading, access.ReadOrder, access.ReadDocuments),
	pb.FileService_ListDocuments_FullMethodName:  allow(ordinary, access.ReadDocuments),
	pb.FileService_DeleteDocument_FullMethodName: allow(ordinary, access.ManageCouriers),
}

// NeedsNoToken reports whether anybody may call a method, named as in "/courierd.v1.SessionService/SignIn".
func NeedsNoToken(fullMethod string) bool { return methods[fullMethod].forAnybody }

// openToSuspended lists all that a suspended courier may call. The use cases of the last two take
// only what the courier did before the suspension.
var openToSuspended = []string{
	pb.CityService_GetCity_FullMethodName,
	pb.CityService_ListCities_FullMethodName,
	pb.CourierService_GetCourier_FullMethodName,
	pb.WorkService_RunCommand_FullMethodName,
	pb.FileService_UploadFile_FullMethodName,
}

// courierStreams are ended by the fleet, and have their own rule for an app that stops reading.
var courierStreams = []string{
	pb.CourierStreamService_Connect_FullMethodName,
	pb.WorkService_WatchWork_FullMethodName,
}

// watches stay open for as long as their caller likes, and so do lastingStreams.
var (
	watches = []string{
		pb.OrderService_WatchOrder_FullMethodName,
		pb.BoardService_WatchBoard_FullMethodName,
		pb.TrackingService_WatchTracking_FullMethodName,
	}
	lastingStreams = slices.Concat(watches, courierStreams)
)

// openPackages need no token. The first two tell only what the published API and an open port
// already do, and the last is served only to other nodes, which show a certificate.
var openPackages = []string{"/grpc.health.", "/grpc.reflection.", "/courierd.peer."}

func isOpen(fullMethod string) bool {
	return slices.ContainsFunc(openPackages, func(prefix string) bool { return strings.HasPrefix(fullMethod, prefix) })
}
