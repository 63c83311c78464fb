package sim

import (
	"testing"

	"github.com/courierd/courierd/internal/settings"
)

func TestPacedPhonesSendAQuarterAndLoseNothing(t *testing.T) {
	config := Config{Day: busyLunch(), Settings: settings.Default()}
	everySecond := must(Run(t.Context(), config))
	config.Paced = true
	paced := must(Run(t.Context(), config))
	// Heartbeats alone would be a twentieth.
	if paced.PacedFixShare < 0.06 || paced.PacedFixShare > 0.25 || paced.PacedViewShare < 0.99 {
		t.Errorf("%v of the fixes kept a good view for %v of the time", paced.PacedFixShare, paced.PacedViewShare)
	}
	if paced.Delivered != everySecond.Delivered || paced.ClickToDoor > 1.03*everySecond.ClickToDoor {
		t.Errorf("%d took %v min, against %d in %v",
			paced.Delivered, paced.ClickToDoor, everySecond.Delivered, everySecond.ClickToDoor)
	}
}
