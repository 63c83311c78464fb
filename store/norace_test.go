//go:build !race

package store

const randomOrders = 1000
