package settings

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestPatchChangesOnlyWhatItNames(t *testing.T) {
	base := Default()
	got, err := base.Patch([]byte(`{"offerTimeout":"1.5s","score":{"headingBonus":0},"ladder":[{"radiusMeters":700}]}`))
	want := Default()
	want.OfferTimeout.Duration, want.Score.HeadingBonus = 1500*time.Millisecond, 0
	want.Ladder = Ladder{{Mode: ModeOffer, RadiusMeters: 700}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	if !reflect.DeepEqual(base, Default()) {
		t.Error("the patch changed the settings that it was applied to")
	}
	encoded, _ := json.Marshal(got)
	if again, err := (Settings{}).Patch(encoded); err != nil || !reflect.DeepEqual(again, got) {
		t.Errorf("%s came back as %+v, %v", encoded, again, err)
	}
}

func TestValidateNamesTheField(t *testing.T) {
	if err := Default().Validate("JPY"); err != nil {
		t.Fatalf("the defaults are refused: %v", err)
	}
	for patch, field := range map[string]string{
		`{"loadLimit":0}`:                                                    "load_limit",
		`{"flatFare":"9.5"}`:                                                 "flat_fare",
		`{"offerTimeout":"-30s"}`:                                            "offer_timeout",
		`{"score":{"ratingWeight":-1}}`:                                      "score.rating_weight",
		`{"vehicles":{"car":{"limitKmh":5}}}`:                                "vehicles.car.limit_kmh",
		`{"ladder":[]}`:                                                      "ladder",
		`{"ladder":[{"radiusMeters":9,"duration":"5s"}]}`:                    "ladder[0].duration",
		`{"ladder":[{"radiusMeters":9},{"radiusMeters":9}]}`:                 "ladder[0].duration",
		`{"ladder":[{"radiusMeters":9,"duration":"5s"},{"radiusMeters":8}]}`: "ladder[1].radius_meters",
	} {
		patched, err := Default().Patch([]byte(patch))
		if err != nil {
			t.Fatal(err)
		}
		if err := patched.Validate("JPY"); err == nil || !strings.HasPrefix(err.Error(), "settings."+field+":") {
			t.Errorf("%s: got %v, want a refusal of %s", patch, err, field)
		}
	}
}
