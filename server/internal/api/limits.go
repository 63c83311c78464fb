package api

import (
	"context"

	"github.com/courierd/courierd/internal/access"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/admission"
)

// Rates are the calls a second that one caller of each kind may make. 0 is no limit.
type Rates struct{ Staff, Merchant, Phone int }

// Limits decides which calls run. Each kind of work has room of its own, so that none can crowd out another.
type Limits struct {
	staff, merchant, phone *admission.Rates
	// All of these are nil if nothing is shed.
	underWay, newOrders, reports, rest *admission.Gate
}

// NewLimits returns limits that let so many new orders be worked on at once. With 0, nothing is shed.
func NewLimits(rates Rates, newOrders int) *Limits {
	l := &Limits{staff: admission.NewRates(rates.Staff), merchant: admission.NewRates(rates.Merchant), phone: admission.NewRates(rates.Phone)}
	if newOrders > 0 {
		l.underWay, l.newOrders = admission.NewGate(8*newOrders), admission.NewGate(newOrders)
		l.reports, l.rest = admission.NewGate(max(1, newOrders/4)), admission.NewGate(2*newOrders)
	}
	return l
}

func (l *Limits) ratesOf(role access.Role) *admission.Rates {
	switch role {
	case access.Courier, access.Customer, access.Tracker:
		return l.phone
	case access.Merchant:
		return l.merchant
	default:
		return l.staff
	}
}

// gateOf returns nil for a call that has no need of the database, or holds a stream open.
func (l *Limits) gateOf(method string, stream bool) *admission.Gate {
	switch method {
	case pb.CourierService_SearchNearbyCouriers_FullMethodName, pb.WorkService_ReportFixes_FullMethodName, pb.WorkService_ListPool_FullMethodName,
		pb.ClusterService_GetCluster_FullMethodName:
		return nil
	case pb.OrderService_CreateOrder_FullMethodName:
		return l.newOrders
	case pb.ReportService_GetReport_FullMethodName, pb.CityService_TrySettings_FullMethodName:
		return l.reports
	case pb.WorkService_RunCommand_FullMethodName, pb.WorkService_GetWork_FullMethodName,
		pb.OrderService_RecordPayment_FullMethodName, pb.OrderService_CancelOrder_FullMethodName, pb.OrderService_ConfirmOrder_FullMethodName,
		pb.DispatchService_AssignOrder_FullMethodName, pb.DispatchService_ReassignOrder_FullMethodName, pb.DispatchService_UnassignOrder_FullMethodName,
		pb.DispatchService_BatchUpdateOrders_FullMethodName, pb.DispatchService_DismissAttention_FullMethodName, pb.DispatchService_RaiseTip_FullMethodName,
		pb.OrderService_ChangeDropoff_FullMethodName, pb.CourierService_SuspendCourier_FullMethodName, pb.CourierService_RevokeCourierTokens_FullMethodName,
		pb.DispatchService_AdvanceOrder_FullMethodName, pb.CityService_UpdateSettings_FullMethodName, pb.ZoneService_UpdateZone_FullMethodName:
		return l.underWay
	}
	if stream {
		return nil
	}
	return l.rest
}

func (c caller) name() string { return string(c.Role) + "/" + c.City + "/" + c.Subject }

// Pressed reports whether new orders, or the work on those under way, are queueing.
func (l *Limits) Pressed() bool {
	return l.newOrders != nil && (l.newOrders.Standing() || l.underWay.Standing())
}

// run does the work if the caller's rate and the node's load allow.
func (l *Limits) run(ctx context.Context, method string, stream bool, work func() error) error {
	who := callerOf(ctx)
	name, rates := who.name(), l.ratesOf(who.Role)
	if err := rates.Take(name, stream); err != nil {
		return err
	}
	if stream {
		defer rates.EndStream(name)
	}
	gate := l.gateOf(method, stream)
	switch {
	case gate == nil:
		return work()
	case gate == l.reports && l.Pressed(), gate == l.newOrders && l.underWay.Standing():
		return admission.Overloaded()
	}
	if err := gate.Enter(ctx, name); err != nil {
		return err
	}
	defer gate.Leave()
	return work()
}
