-- A city keeps the timings that it learns its kitchens from, and a merchant can ask for ready times.

-- +goose Up
CREATE TABLE timing_batches (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  timings_before INTEGER NOT NULL,
  timings_through INTEGER NOT NULL,
  timings TEXT NOT NULL
);
CREATE UNIQUE INDEX timing_batches_key ON timing_batches (city, timings_before);
ALTER TABLE merchants ADD COLUMN estimates_ready_times BOOLEAN;
