package api

import (
	"testing"
	"time"

	"github.com/courierd/courierd/internal/experience"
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
