-- +goose Up
CREATE TABLE cities (
  id TEXT NOT NULL PRIMARY KEY,
  version INTEGER NOT NULL,
  name TEXT NOT NULL,
  time_zone TEXT NOT NULL,
  currency TEXT NOT NULL,
  center_lat REAL,
  center_lng REAL,
  settings TEXT NOT NULL,
  zones_version INTEGER NOT NULL,
  tariffs_version INTEGER NOT NULL,
  epoch INTEGER NOT NULL,
  sandbox BOOLEAN NOT NULL,
  created_at DATETIME NOT NULL
);

CREATE TABLE settings_versions (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  version INTEGER NOT NULL,
  settings TEXT NOT NULL,
  actor_role TEXT NOT NULL,
  actor_id TEXT NOT NULL,
  reason TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX settings_versions_key ON settings_versions (city, version);

CREATE TABLE zones (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  zone_id TEXT NOT NULL,
  name TEXT NOT NULL,
  paused BOOLEAN NOT NULL,
  polygons TEXT NOT NULL
);
CREATE UNIQUE INDEX zones_key ON zones (city, zone_id);

CREATE TABLE merchants (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  merchant_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  name TEXT NOT NULL,
  name_folded TEXT NOT NULL,
  pickup TEXT,
  confirms_orders BOOLEAN NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX merchants_key ON merchants (city, merchant_id);

CREATE TABLE couriers (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  name TEXT NOT NULL,
  phone TEXT NOT NULL,
  vehicle TEXT NOT NULL,
  rating REAL NOT NULL,
  availability TEXT NOT NULL,
  suspended BOOLEAN NOT NULL,
  suspension_reason TEXT NOT NULL,
  route TEXT NOT NULL,
  rating_count INTEGER NOT NULL,
  load_limit INTEGER NOT NULL,
  zone_ids TEXT,
  shift_ends_at DATETIME,
  revocations TEXT,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX couriers_key ON couriers (city, courier_id);

CREATE TABLE shifts (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  vehicle TEXT NOT NULL,
  lat REAL NOT NULL,
  lng REAL NOT NULL,
  started_at DATETIME NOT NULL,
  ended_at DATETIME
);
CREATE INDEX shifts_ended ON shifts (city, ended_at, courier_id);

CREATE TABLE positions (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  lat REAL NOT NULL,
  lng REAL NOT NULL,
  fixed_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX positions_key ON positions (city, courier_id);

CREATE TABLE commands (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  command_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  target TEXT NOT NULL,
  refusal_reason TEXT NOT NULL,
  refusal_message TEXT NOT NULL,
  colleague TEXT NOT NULL,
  reason TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX commands_key ON commands (city, courier_id, command_id);
CREATE INDEX commands_target ON commands (city, target);

CREATE TABLE orders (
  id TEXT NOT NULL PRIMARY KEY,
  city TEXT NOT NULL,
  number TEXT NOT NULL,
  version INTEGER NOT NULL,
  state TEXT NOT NULL,
  caller TEXT NOT NULL,
  idempotency_key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  merchant_id TEXT NOT NULL,
  customer_id TEXT NOT NULL,
  reference TEXT NOT NULL,
  pickup TEXT NOT NULL,
  dropoff TEXT NOT NULL,
  weight_grams INTEGER NOT NULL,
  goods_currency TEXT NOT NULL,
  goods_minor INTEGER NOT NULL,
  distance_meters INTEGER NOT NULL,
  price_currency TEXT NOT NULL,
  price_minor INTEGER NOT NULL,
  ready_at DATETIME NOT NULL,
  promised_at DATETIME NOT NULL,
  courier_id TEXT NOT NULL,
  courier_name TEXT NOT NULL,
  courier_vehicle TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  rung INTEGER NOT NULL,
  rung_ends_at DATETIME,
  due_at DATETIME,
  attention TEXT NOT NULL,
  cancel_reason TEXT NOT NULL,
  edit_version INTEGER NOT NULL,
  pay_minor INTEGER NOT NULL,
  tip_minor INTEGER NOT NULL,
  window_starts_at DATETIME,
  release_at DATETIME,
  unconfirmed BOOLEAN NOT NULL,
  stage TEXT NOT NULL,
  highest_rung INTEGER NOT NULL,
  pool_radius_meters INTEGER NOT NULL,
  search_trigger TEXT NOT NULL,
  urgent BOOLEAN NOT NULL,
  assignments INTEGER NOT NULL,
  past_couriers TEXT,
  barred_couriers TEXT,
  transfer_to TEXT NOT NULL,
  handover TEXT,
  failed_attempts INTEGER NOT NULL,
  failure_reason TEXT NOT NULL,
  stars INTEGER NOT NULL,
  rating_comment TEXT NOT NULL,
  step_ends_at DATETIME,
  claimed_pickup_at DATETIME,
  claimed_finish_at DATETIME,
  created_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL,
  assigned_at DATETIME,
  picked_up_at DATETIME,
  finished_at DATETIME,
  vehicle TEXT NOT NULL,
  bill TEXT NOT NULL,
  unreconciled BOOLEAN NOT NULL,
  alerted BOOLEAN NOT NULL,
  entry_point TEXT NOT NULL,
  user_agent TEXT NOT NULL,
  road TEXT NOT NULL,
  proof TEXT NOT NULL,
  outcome TEXT NOT NULL,
  erased_at DATETIME,
  waits_from DATETIME,
  pickup_phone TEXT,
  dropoff_phone TEXT
);
CREATE UNIQUE INDEX orders_request ON orders (city, caller, idempotency_key);
CREATE UNIQUE INDEX orders_number ON orders (city, number);
CREATE INDEX orders_city ON orders (city, id);
CREATE INDEX orders_created ON orders (city, created_at, id);
CREATE INDEX orders_finished ON orders (city, finished_at);
CREATE INDEX orders_unreconciled ON orders (city, unreconciled, created_at, id);
CREATE INDEX orders_due ON orders (city, due_at);
CREATE INDEX orders_state ON orders (city, state, id);
CREATE INDEX orders_attention ON orders (city, attention, id);
CREATE INDEX orders_merchant ON orders (city, merchant_id, id);
CREATE INDEX orders_customer ON orders (city, customer_id, id);
CREATE INDEX orders_courier ON orders (city, courier_id, id);
CREATE INDEX orders_reference ON orders (city, reference, id);
CREATE INDEX orders_pickup_phone ON orders (city, pickup_phone, id);
CREATE INDEX orders_dropoff_phone ON orders (city, dropoff_phone, id);

CREATE TABLE order_events (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  order_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  actor_role TEXT NOT NULL,
  actor_id TEXT NOT NULL,
  command_id TEXT NOT NULL,
  reason TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  courier_version INTEGER NOT NULL,
  load_limit INTEGER NOT NULL,
  claimed_at DATETIME,
  attempt INTEGER NOT NULL,
  rung INTEGER NOT NULL,
  way TEXT NOT NULL,
  search TEXT,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX order_events_key ON order_events (city, order_id, version);

CREATE TABLE offers (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  offer_id TEXT NOT NULL,
  order_id TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  state TEXT NOT NULL,
  distance_meters INTEGER NOT NULL,
  explanation TEXT NOT NULL,
  open_version INTEGER NOT NULL,
  close_version INTEGER NOT NULL,
  transfer BOOLEAN NOT NULL,
  size INTEGER NOT NULL,
  route TEXT,
  created_at DATETIME NOT NULL,
  expires_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX offers_key ON offers (city, offer_id, order_id);
CREATE INDEX offers_created ON offers (city, created_at);
CREATE INDEX offers_order ON offers (city, order_id);
CREATE INDEX offers_courier ON offers (city, courier_id, state);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  order_id TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  slot INTEGER NOT NULL
);
CREATE UNIQUE INDEX jobs_order ON jobs (city, order_id);
CREATE UNIQUE INDEX jobs_slot ON jobs (city, courier_id, slot);

CREATE TABLE payments (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  event_id TEXT NOT NULL,
  order_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  currency TEXT NOT NULL,
  minor INTEGER NOT NULL,
  occurred_at DATETIME NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX payments_key ON payments (city, event_id);
CREATE INDEX payments_order ON payments (city, order_id);

CREATE TABLE repeats (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  order_id TEXT NOT NULL,
  entry_point TEXT NOT NULL,
  user_agent TEXT NOT NULL,
  refused BOOLEAN NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE INDEX repeats_order ON repeats (city, order_id, id);
CREATE INDEX repeats_created ON repeats (city, created_at);

CREATE TABLE tariffs (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  vehicle TEXT NOT NULL,
  zone_id TEXT NOT NULL,
  starts_at DATETIME,
  ends_at DATETIME,
  formula TEXT NOT NULL,
  reason TEXT NOT NULL,
  actor_id TEXT NOT NULL,
  ended_by TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX tariffs_key ON tariffs (city, version);

CREATE TABLE exchange_rates (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  currency TEXT NOT NULL,
  effective_at DATETIME NOT NULL,
  units INTEGER NOT NULL,
  rate TEXT NOT NULL,
  actor_id TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX exchange_rates_key ON exchange_rates (city, currency, effective_at);

CREATE TABLE ledger_lines (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  order_id TEXT NOT NULL,
  order_version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  account TEXT NOT NULL,
  party TEXT NOT NULL,
  currency TEXT NOT NULL,
  minor INTEGER NOT NULL,
  memo TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE INDEX ledger_lines_order ON ledger_lines (city, order_id);
CREATE INDEX ledger_lines_created ON ledger_lines (city, created_at, id);
CREATE INDEX ledger_lines_party ON ledger_lines (city, account, party, created_at, id);

CREATE TABLE notices (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  batch INTEGER NOT NULL,
  merchant_id TEXT NOT NULL,
  body TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE INDEX notices_batch ON notices (city, batch, id);
CREATE INDEX notices_merchant ON notices (city, merchant_id, batch, id);

CREATE TABLE feeds (
  id TEXT NOT NULL PRIMARY KEY,
  version INTEGER NOT NULL,
  batch INTEGER NOT NULL,
  pruned_batch INTEGER NOT NULL,
  published_batch INTEGER NOT NULL,
  published_id INTEGER NOT NULL,
  erased_through DATETIME NOT NULL,
  backlogged BOOLEAN NOT NULL,
  alerted_through DATETIME NOT NULL
);

CREATE TABLE webhooks (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  webhook_id TEXT NOT NULL,
  merchant_id TEXT NOT NULL,
  url TEXT NOT NULL,
  types TEXT NOT NULL,
  paused BOOLEAN NOT NULL,
  secrets TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX webhooks_key ON webhooks (city, webhook_id);
CREATE INDEX webhooks_merchant ON webhooks (city, merchant_id, webhook_id);

CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  webhook_id TEXT NOT NULL,
  order_id TEXT NOT NULL,
  event_id TEXT NOT NULL,
  body TEXT NOT NULL,
  dead BOOLEAN NOT NULL,
  attempts INTEGER NOT NULL,
  rejections INTEGER NOT NULL,
  last_error TEXT NOT NULL,
  queued_at DATETIME NOT NULL,
  tried_at DATETIME,
  due_at DATETIME
);
CREATE INDEX deliveries_due ON deliveries (city, due_at, webhook_id);
CREATE INDEX deliveries_webhook ON deliveries (city, webhook_id, dead, due_at);
CREATE INDEX deliveries_order ON deliveries (city, order_id, webhook_id);

CREATE TABLE credentials (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  key_id TEXT NOT NULL,
  merchant_id TEXT NOT NULL,
  name TEXT NOT NULL,
  hash TEXT NOT NULL,
  created_at DATETIME NOT NULL,
  expires_at DATETIME
);
CREATE UNIQUE INDEX credentials_key ON credentials (city, key_id);
CREATE INDEX credentials_merchant ON credentials (city, merchant_id, key_id);

CREATE TABLE documents (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  courier_id TEXT NOT NULL,
  file_id TEXT NOT NULL,
  file TEXT NOT NULL
);
CREATE UNIQUE INDEX documents_key ON documents (city, courier_id, file_id);

CREATE TABLE discards (
  id INTEGER PRIMARY KEY,
  city TEXT NOT NULL,
  path TEXT NOT NULL
);
CREATE INDEX discards_path ON discards (city, path);

CREATE TABLE nodes (
  id INTEGER PRIMARY KEY,
  node_id TEXT NOT NULL,
  etcd_prefix TEXT NOT NULL,
  peer_address TEXT NOT NULL,
  beat_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX nodes_key ON nodes (node_id);
