package api

import (
	"errors"
	"math"
	"strconv"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/work"
)

const maxFixesInBatch = 1000

func readingsOf(batch []*pb.Fix) ([]work.Reading, error) {
	if len(batch) > maxFixesInBatch {
		return nil, refusal.Invalid("fixes", "has %d fixes; the limit is %d", len(batch), maxFixesInBatch)
	}
	readings := make([]work.Reading, len(batch))
	for i, given := range batch {
		readings[i] = readingOf("fixes["+strconv.Itoa(i)+"]", given)
	}
	return readings, nil
}

func readingOf(field string, given *pb.Fix) work.Reading {
	fix, err := parseFix(given)
	// The field's name is put together only for a refusal, which few fixes get.
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		refused.Field = field + "." + refused.Field
	}
	return work.Reading{Fix: fix, Invalid: err}
}

// parseFix refuses only a bad point. Phones have many ways to say that the rest is unknown, such
// as -1, NaN or the year 1970, and the position is good all the same. A refused fix has its time alone.
func parseFix(given *pb.Fix) (fix courier.Fix, err error) {
	if given.GetTime().GetSeconds() > 0 {
		fix.Time, _ = parseTime("time", given.GetTime()) // A time that cannot be one stays zero.
	}
	point, err := parsePoint("point", given.GetPoint())
	if err != nil {
		return fix, err
	}
	fix.Point = point
	// NaN fails each of these comparisons.
	if heading := given.GetHeadingDegrees(); given.HeadingDegrees != nil && heading >= 0 && heading <= 360 {
		fix.Heading, fix.HasHeading = heading, true
	}
	if accuracy := given.GetAccuracyMeters(); accuracy > 0 && accuracy < math.Inf(1) {
		fix.ErrorMeters = accuracy
	}
	return fix, nil
}

func fixProto(f courier.Fix) *pb.Fix {
	if f.Time.IsZero() {
		return nil
	}
	shown := &pb.Fix{Point: pointProto(f.Point), Time: timeProto(f.Time), AccuracyMeters: f.ErrorMeters}
	if f.HasHeading {
		shown.HeadingDegrees = new(f.Heading)
	}
	return shown
}
