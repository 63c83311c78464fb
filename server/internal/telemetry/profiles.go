package telemetry

import (
	"net/http"
	"net/http/pprof"
	"time"
)

// ProfileServer serves /debug/pprof/. It leaves out the command line, which may hold passwords.
func ProfileServer() *http.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
}
