package zone

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/courierd/courierd/geo"
)

const (
	square    = `[[10,50],[12,50],[12,52],[10,52],[10,50]]`
	clockwise = `[[10,50,9],[10,52,9],[12,52,9],[12,50,9]]`
	hole      = `[[10.5,50.5],[11,50.5],[11,51],[10.5,51],[10.5,50.5]]`
	island    = `[[20,50],[21,50],[21,51],[20,50]]`
)

func feature(properties, kind, coordinates string) string {
	const format = `{"type":"Feature","properties":%s,"geometry":{"type":%q,"coordinates":%s}}`
	return fmt.Sprintf(format, properties, kind, coordinates)
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
}

func TestReadTakesOneShapeHoweverItIsWritten(t *testing.T) {
	const name = `{"NAME":" Usaquén Norte "}`
	both := "[[" + square + "," + hole + "],[" + island + "]]"
	geometry := `{"type":"MultiPolygon","coordinates":` + both + `}`
	mainland := feature(name, "Polygon", "["+clockwise+","+hole+"]")
	for label, document := range map[string]string{
		"a MultiPolygon":             collection(feature(name, "MultiPolygon", both)),
		"a lone feature":             feature(name, "MultiPolygon", both),
		"two features, open, 3D, CW": collection(mainland, feature(name, "Polygon", "["+island+"]")),
		"a bare geometry":            geometry,
		"a collection of geometries": `{"type":"GeometryCollection","geometries":[` + geometry + `]}`,
	} {
		zones, err := Import{DefaultName: "Usaquén Norte"}.Read([]byte(document))
		if err != nil || len(zones) != 1 || zones[0].ID != "usaquen-norte" || zones[0].Name != "Usaquén Norte" {
			t.Errorf("%s: got %v, %v", label, zones, err)
			continue
		}
		for p, want := range map[geo.Point]bool{
			{Lat: 51.5, Lng: 11.5}: true, {Lat: 50, Lng: 11}: true, {Lat: 50.2, Lng: 20.8}: true,
			{Lat: 50.7, Lng: 10.7}: false, {Lat: 51, Lng: 15}: false, {Lat: 50.8, Lng: 20.2}: false,
		} {
			if zones[0].Shape.Contains(p) != want {
				t.Errorf("%s: holds %v is %v", label, p, !want)
			}
		}
	}
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	polygon := func(ring string) string { return feature(`{"name":"a"}`, "Polygon", "["+ring+"]") }
	pin := feature(`{"name":"pin"}`, "Point", "[1,2]")
	inSpanish := feature(`{"nombre":"a"}`, "Polygon", "["+square+"]")
	namesake := feature(`{"name":"A"}`, "Polygon", "["+island+"]")
	for document, want := range map[string]string{
		collection():                     "no features",
		collection(polygon(square), pin): `feature 2 ("pin"): its type is "Point"`,
		inSpanish:                        `name_property to one of its properties ["nombre"]`,
		feature(`{"name":"a"}`, "Polygon", square):        "not those of a Polygon",
		polygon(`[[39.9,116.4],[39.9,116.5],[40,116.5]]`): "longitude first",
		polygon(`[[1000000,2000000],[1,2],[2,2]]`):        "EPSG:4326",
		polygon(`[[1,1],[2],[2,2]]`):                      "a longitude and a latitude",
		polygon(`[[1,1],[2,null],[2,2]]`):                 "a longitude and a latitude",
		polygon(`[[1,1],[2,2],[3,3]]`):                    "no area",
		polygon(`[[179,1],[-179,1],[-179,2]]`):            "antimeridian",
		collection(polygon(square), namesake):             "would both make",
	} {
		if _, err := (Import{}).Read([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", document, err, want)
		}
	}
}

func TestIDsKeepOtherScripts(t *testing.T) {
	for name, want := range map[string]string{
		"朝阳区 (东)":             "朝阳区-东",
		"San Cristo\u0301bal": "san-cristobal",
		"강남구":                 "강남구",
		"12":                  "12",
	} {
		if got := idOf(name); got != want {
			t.Errorf("%q makes %q, want %q", name, got, want)
		}
	}
}

func TestBogotasDistricts(t *testing.T) {
	document, err := os.ReadFile("../../../shared/data/zones/bogota.geojson")
	if err != nil {
		t.Skip("Bogotá's districts are others' data, and are not beside this checkout")
	}
	zones, err := Import{}.Read(document)
	plazaDeBolivar := geo.Point{Lat: 4.598, Lng: -74.076}
	at := zones.At(plazaDeBolivar)
	if err != nil || len(zones) != 19 || len(at) != 1 || !strings.Contains(at[0], "candelaria") {
		t.Errorf("%d zones, with the main square in %v: %v", len(zones), at, err)
	}
}

func TestADocumentOfNoTypeIsRefusedAsAWhole(t *testing.T) {
	for _, document := range []string{`{}`, `{"features":[]}`, `{"rings":[[[0,0],[1,0],[1,1],[0,0]]]}`} {
		_, err := Import{DefaultName: "x"}.Read([]byte(document))
		if err == nil || !strings.Contains(err.Error(), `is empty, or has no "type"`) {
			t.Errorf("%s: %v", document, err)
		}
	}
}
