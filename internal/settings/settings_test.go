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
	override := func(fields string) string { return `{"overrides":{"rules":[{"name":"a",` + fields + `}]}}` }
	const tier = `{"fromAmount":"9","timeout":"9s"}`
	for patch, field := range map[string]string{
		`{"loadLimit":0}`:                     "load_limit",
		`{"tipCap":"9.5"}`:                    "tip_cap",
		`{"tipCap":"x"}`:                      "tip_cap",
		`{"offerTimeout":"-30s"}`:             "offer_timeout",
		`{"score":{"ratingWeight":-1}}`:       "score.rating_weight",
		`{"vehicles":{"car":{"limitKmh":5}}}`: "vehicles.car.limit_kmh",

		`{"paymentTimeouts":{"tiers":[` + tier + `,` + tier + `]}}`: "payment_timeouts.tiers[1].from_amount",

		override(`"settings":{"loadLimit":1}`):                   "overrides.rules[0].zone_id",
		override(`"zoneId":"z"`):                                 "overrides.rules[0].settings",
		override(`"zoneId":"z","settings":{"loadLimit":0}`):      "overrides.rules[0].settings.load_limit",
		override(`"zoneId":"z","settings":{"silentAfter":"1s"}`): "overrides.rules[0].settings",
		override(`"startTime":"9:00","endTime":"11:00"`):         "overrides.rules[0].start_time",
		override(`"startTime":"09:00"`):                          "overrides.rules[0].end_time",

		`{"ladder":[]}`: "ladder",
		`{"ladder":[{"radiusMeters":9,"urgent":true}]}`:                                     "ladder[0].urgent",
		`{"ladder":[{"radiusMeters":9,"duration":"5s"}]}`:                                   "ladder[0].duration",
		`{"ladder":[{"radiusMeters":9},{"radiusMeters":9}]}`:                                "ladder[0].duration",
		`{"ladder":[{"radiusMeters":9,"duration":"5s"},{"radiusMeters":8}]}`:                "ladder[1].radius_meters",
		`{"ladder":[{"radiusMeters":9,"duration":"5s","tipPercent":9},{"radiusMeters":9}]}`: "ladder[1].tip_percent",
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

func TestOverridesApplyByZoneAndLocalTimeInOrder(t *testing.T) {
	s, err := Default().Patch([]byte(`{"overrides":{"rules":[
		{"name":"night","startTime":"22:00","endTime":"06:00","settings":{"loadLimit":1,"offerFanout":9}},
		{"name":"lunch downtown","zoneId":"downtown","startTime":"11:30","endTime":"13:00","settings":{"loadLimit":5}},
		{"name":"hills","zoneId":"hills","settings":{"loadLimit":2}}]}}`))
	if err != nil || s.Validate("CNY") != nil {
		t.Fatal(err, s.Validate("CNY"))
	}
	for _, c := range []struct {
		zone, clock       string
		loadLimit, fanout int
	}{
		{"", "21:59", 3, 3}, {"", "22:00", 1, 9}, {"", "05:59", 1, 9}, {"", "06:00", 3, 3}, {"", "12:00", 3, 3},
		{"downtown", "11:30", 5, 3}, {"downtown", "13:00", 3, 3}, {"hills", "12:00", 2, 3}, {"hills", "00:00", 2, 9},
	} {
		local, _ := time.Parse("15:04", c.clock)
		if got := s.For([]string{c.zone}, local); got.LoadLimit != c.loadLimit || got.OfferFanout != c.fanout {
			t.Errorf("%+v: got %d and %d from %v", c, got.LoadLimit, got.OfferFanout, got.Applied)
		}
	}
	cleared, err := s.Patch([]byte(`{"overrides":{}}`))
	if err != nil || len(cleared.Overrides.Rules) != 0 || len(s.Overrides.Rules) != 3 {
		t.Errorf("clearing: %v, %v", cleared.Overrides, err)
	}
}
