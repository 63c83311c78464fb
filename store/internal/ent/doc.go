// Package ent is generated from store/internal/schema by "task generate".
package ent
