package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"

	"github.com/courierd/courierd/internal/experience"
)

// TimingBatch is a row of timing_batches: what some delivered orders showed of kitchens, doors and estimates.
type TimingBatch struct{ ent.Schema }

// Fields lists the columns.
func (TimingBatch) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		// These count all of the city's timings, without this batch and with it.
		field.Int64("timings_before"),
		field.Int64("timings_through"),
		field.JSON("timings", []experience.Timing{}),
	}
}
