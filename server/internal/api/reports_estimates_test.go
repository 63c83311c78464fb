package api

import (
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/app/reports"
)

func TestAKitchensSecondsHaveNoStrayDigits(t *testing.T) {
	const took = 7810 * time.Millisecond
	habits := experience.Kitchen{Late: took, Spread: took, Preparation: took}
	row := kitchenRow(reports.Kitchen{Waits: &experience.Waits{Kitchen: habits, Visits: 1, Waited: took}})
	got := [...]float64{row.GetWaitSeconds(), row.GetLateSeconds(), row.GetSpreadSeconds(), row.GetPreparationSeconds()}
	if got != [...]float64{7.81, 7.81, 7.81, 7.81} {
		t.Errorf("got %v", got)
	}
}

func TestAKitchenWithNoAddressIsNamedByItsPoint(t *testing.T) {
	for address, want := range map[string]string{"1 Mill Lane": "1 Mill Lane", "": "52.6042, 13.2429"} {
		pickup := order.Stop{Address: address, Point: geo.Point{Lat: 52.60421, Lng: 13.24289}}
		row := kitchenRow(reports.Kitchen{Waits: &experience.Waits{Visits: 1}, Pickup: pickup})
		if row.GetAddress() != want {
			t.Errorf("got %q, want %q", row.GetAddress(), want)
		}
	}
}
