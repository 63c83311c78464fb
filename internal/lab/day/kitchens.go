package day

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Kitchens says how far the true ready times are from the announced ones. Both are standard deviations.
type Kitchens struct {
	// Bias is drawn once for each pickup, and is the same on every day.
	Bias time.Duration
	// Error is drawn for each order.
	Error time.Duration
}

// WithKitchens gives each order its Late. No goods are ready before they are ordered.
func (d Day) WithKitchens(k Kitchens, seed uint64) Day {
	step := time.Second
	if d.Grubhub != nil {
		step = time.Minute
	}
	luck := rand.New(rand.NewPCG(2, seed))
	d.Orders = slices.Clone(d.Orders)
	for i, o := range d.Orders {
		own := rand.New(rand.NewPCG(math.Float64bits(o.Pickup.Lat), math.Float64bits(o.Pickup.Lng)))
		late := time.Duration(own.NormFloat64()*float64(k.Bias) + luck.NormFloat64()*float64(k.Error))
		d.Orders[i].Late = max(o.Placed-o.Ready, late.Round(step))
	}
	return d
}
