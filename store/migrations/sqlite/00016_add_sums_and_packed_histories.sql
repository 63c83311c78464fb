-- The days report is added up ahead, an hour of orders at a time. A row of stale_hours says that an hour's sum
-- is out of date. An order that finished long ago has its events packed into one row. Bookmarks say how far
-- each of those chores has come. installation has a row for each default that only a new installation gets.

-- +goose Up
CREATE TABLE hour_sums (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  starts_at DATETIME NOT NULL,
  body TEXT NOT NULL
);
CREATE UNIQUE INDEX hour_sums_key ON hour_sums (city, starts_at);

CREATE TABLE stale_hours (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  starts_at DATETIME NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE INDEX stale_hours_start ON stale_hours (city, starts_at);

CREATE TABLE packed_histories (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  order_id TEXT NOT NULL,
  packed BLOB NOT NULL
);
CREATE UNIQUE INDEX packed_histories_key ON packed_histories (city, order_id);

CREATE TABLE bookmarks (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  chore TEXT NOT NULL,
  reached_at DATETIME NOT NULL,
  order_id TEXT NOT NULL
);
CREATE UNIQUE INDEX bookmarks_key ON bookmarks (city, chore);

CREATE TABLE installation (
  id TEXT NOT NULL PRIMARY KEY
);

-- Few orders have a complaint, and an erased one has no phones. These now leave out the rest.
DROP INDEX orders_complaint;
DROP INDEX orders_pickup_phone;
DROP INDEX orders_dropoff_phone;
CREATE INDEX orders_complaint ON orders (city, complaint_state, created_at, id) WHERE complaint_state IS NOT NULL;
CREATE INDEX orders_pickup_phone ON orders (city, pickup_phone, created_at, id) WHERE pickup_phone IS NOT NULL;
CREATE INDEX orders_dropoff_phone ON orders (city, dropoff_phone, created_at, id) WHERE dropoff_phone IS NOT NULL;
