package testosrm

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"testing"

	"github.com/courierd/courierd/geo"
)

// Town is a router, and some places on its map.
type Town struct {
	// CarURL is that of a car's router. ProfilesURL has {profile}, and serves cars and walkers.
	CarURL, ProfilesURL string
	// Shop and Door are by a road, and over a kilometer apart.
	Shop, Door geo.Point
	// Cutoff is nearer to the shop than Linked is, but minutes further from it by car.
	Cutoff, Linked geo.Point
	// OffRoad is 90 to 300 m from a car's nearest road, and Nowhere is far from any.
	OffRoad, Nowhere geo.Point
}

// Each runs a test in the mock's town, and again in Monaco if OSRM_CAR and OSRM_FOOT name real routers of it.
func Each(t *testing.T, test func(*testing.T, Town)) {
	t.Run("mock", func(t *testing.T) {
		m := NewMock(t, geo.Point{Lat: 43.735, Lng: 7.42})
		test(t, Town{
			CarURL: m.URL, ProfilesURL: m.URL + "/{profile}",
			Shop: m.At(0, 0), Door: m.At(1000, 1000),
			Cutoff: m.At(0, -400), Linked: m.At(0, 1200),
			OffRoad: m.At(500, 2095), Nowhere: m.At(0, 9000),
		})
	})
	t.Run("real", func(t *testing.T) { test(t, monaco(t)) })
}

func monaco(t *testing.T) Town {
	car, foot := os.Getenv("OSRM_CAR"), os.Getenv("OSRM_FOOT")
	if car == "" || foot == "" {
		t.Skip("OSRM_CAR and OSRM_FOOT do not name two OSRM servers of Monaco")
	}
	routers := http.NewServeMux()
	for profile, address := range map[string]string{"/car": car, "/foot": foot} {
		target, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		routers.Handle(profile+"/", http.StripPrefix(profile, httputil.NewSingleHostReverseProxy(target)))
	}
	proxy := httptest.NewServer(routers)
	t.Cleanup(proxy.Close)
	return Town{
		CarURL: car, ProfilesURL: proxy.URL + "/{profile}",
		Shop: geo.Point{Lat: 43.747, Lng: 7.434}, Door: geo.Point{Lat: 43.731, Lng: 7.416},
		Cutoff: geo.Point{Lat: 43.7471, Lng: 7.4139}, Linked: geo.Point{Lat: 43.7297, Lng: 7.4133},
		OffRoad: geo.Point{Lat: 43.7295, Lng: 7.4263}, Nowhere: geo.Point{Lat: 43.7, Lng: 7.46},
	}
}
