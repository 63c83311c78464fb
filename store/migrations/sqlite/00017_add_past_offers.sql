-- An order that finished long ago now has its offers packed with its events. A row of past_offers keeps what the
-- report on couriers counts of one.

-- +goose Up
CREATE TABLE past_offers (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  state TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE INDEX past_offers_created ON past_offers (city, created_at);
