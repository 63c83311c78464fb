//go:build race

package store

// The race detector slows SQLite tenfold, so `task test` runs the full number without it.
const randomOrders = 120
