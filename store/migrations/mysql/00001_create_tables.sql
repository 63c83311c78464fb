-- MySQL commits each statement by itself, so every statement must be safe to
-- repeat after a crash. Keys are VARBINARY because collations ignore letter
-- case or trailing spaces.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS cities (
  id VARBINARY(63) NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL,
  name VARCHAR(100) NOT NULL,
  time_zone VARCHAR(100) NOT NULL,
  currency VARBINARY(3) NOT NULL,
  center_lat DOUBLE,
  center_lng DOUBLE,
  settings MEDIUMTEXT NOT NULL,
  zones_version BIGINT NOT NULL,
  tariffs_version BIGINT NOT NULL,
  epoch BIGINT NOT NULL,
  sandbox BOOLEAN NOT NULL,
  created_at DATETIME(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS settings_versions (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  version INT NOT NULL,
  settings MEDIUMTEXT NOT NULL,
  actor_role VARBINARY(32) NOT NULL,
  actor_id VARBINARY(128) NOT NULL,
  reason TEXT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY settings_versions_key (city, version)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS zones (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  zone_id VARBINARY(600) NOT NULL,
  name VARCHAR(100) NOT NULL,
  paused BOOLEAN NOT NULL,
  polygons MEDIUMTEXT NOT NULL,
  UNIQUE KEY zones_key (city, zone_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS merchants (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  merchant_id VARBINARY(128) NOT NULL,
  version BIGINT NOT NULL,
  name VARCHAR(128) NOT NULL,
  name_folded TEXT NOT NULL,
  pickup TEXT,
  confirms_orders BOOLEAN NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY merchants_key (city, merchant_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS couriers (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  version BIGINT NOT NULL,
  name VARCHAR(128) NOT NULL,
  phone VARCHAR(40) NOT NULL,
  vehicle VARBINARY(32) NOT NULL,
  rating DOUBLE NOT NULL,
  availability VARBINARY(32) NOT NULL,
  suspended BOOLEAN NOT NULL,
  suspension_reason TEXT NOT NULL,
  route MEDIUMTEXT NOT NULL,
  rating_count INT NOT NULL,
  load_limit INT NOT NULL,
  zone_ids MEDIUMTEXT,
  shift_ends_at DATETIME(6),
  revocations MEDIUMTEXT,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY couriers_key (city, courier_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS shifts (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  vehicle VARBINARY(32) NOT NULL,
  lat DOUBLE NOT NULL,
  lng DOUBLE NOT NULL,
  started_at DATETIME(6) NOT NULL,
  ended_at DATETIME(6),
  KEY shifts_ended (city, ended_at, courier_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS positions (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  lat DOUBLE NOT NULL,
  lng DOUBLE NOT NULL,
  fixed_at DATETIME(6) NOT NULL,
  UNIQUE KEY positions_key (city, courier_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS commands (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  command_id VARBINARY(128) NOT NULL,
  kind VARBINARY(32) NOT NULL,
  target VARBINARY(128) NOT NULL,
  refusal_reason VARBINARY(64) NOT NULL,
  refusal_message TEXT NOT NULL,
  colleague VARBINARY(128) NOT NULL,
  reason TEXT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY commands_key (city, courier_id, command_id),
  KEY commands_target (city, target)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS orders (
  id VARBINARY(36) NOT NULL PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  number VARBINARY(16) NOT NULL,
  version BIGINT NOT NULL,
  state VARBINARY(32) NOT NULL,
  caller VARBINARY(160) NOT NULL,
  idempotency_key VARBINARY(255) NOT NULL,
  fingerprint VARBINARY(64) NOT NULL,
  merchant_id VARBINARY(128) NOT NULL,
  customer_id VARBINARY(128) NOT NULL,
  reference VARBINARY(400) NOT NULL,
  pickup TEXT NOT NULL,
  dropoff TEXT NOT NULL,
  weight_grams INT NOT NULL,
  goods_currency VARBINARY(3) NOT NULL,
  goods_minor BIGINT NOT NULL,
  distance_meters INT NOT NULL,
  price_currency VARBINARY(3) NOT NULL,
  price_minor BIGINT NOT NULL,
  ready_at DATETIME(6) NOT NULL,
  promised_at DATETIME(6) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  courier_name VARCHAR(128) NOT NULL,
  courier_vehicle VARBINARY(32) NOT NULL,
  attempt INT NOT NULL,
  rung INT NOT NULL,
  rung_ends_at DATETIME(6),
  due_at DATETIME(6),
  attention VARBINARY(255) NOT NULL,
  cancel_reason TEXT NOT NULL,
  edit_version BIGINT NOT NULL,
  pay_minor BIGINT NOT NULL,
  tip_minor BIGINT NOT NULL,
  window_starts_at DATETIME(6),
  release_at DATETIME(6),
  unconfirmed BOOLEAN NOT NULL,
  stage VARBINARY(32) NOT NULL,
  highest_rung INT NOT NULL,
  pool_radius_meters INT NOT NULL,
  search_trigger VARBINARY(32) NOT NULL,
  urgent BOOLEAN NOT NULL,
  assignments INT NOT NULL,
  past_couriers MEDIUMTEXT,
  barred_couriers MEDIUMTEXT,
  transfer_to VARBINARY(128) NOT NULL,
  handover TEXT,
  failed_attempts INT NOT NULL,
  failure_reason TEXT NOT NULL,
  stars INT NOT NULL,
  rating_comment TEXT NOT NULL,
  step_ends_at DATETIME(6),
  claimed_pickup_at DATETIME(6),
  claimed_finish_at DATETIME(6),
  created_at DATETIME(6) NOT NULL,
  updated_at DATETIME(6) NOT NULL,
  assigned_at DATETIME(6),
  picked_up_at DATETIME(6),
  finished_at DATETIME(6),
  vehicle VARBINARY(32) NOT NULL,
  bill MEDIUMTEXT NOT NULL,
  unreconciled BOOLEAN NOT NULL,
  alerted BOOLEAN NOT NULL,
  entry_point VARBINARY(32) NOT NULL,
  user_agent VARCHAR(200) NOT NULL,
  road TEXT NOT NULL,
  proof TEXT NOT NULL,
  outcome VARBINARY(32) NOT NULL,
  erased_at DATETIME(6),
  waits_from DATETIME(6),
  pickup_phone VARBINARY(8),
  dropoff_phone VARBINARY(8),
  UNIQUE KEY orders_request (city, caller, idempotency_key),
  UNIQUE KEY orders_number (city, number),
  KEY orders_city (city, id),
  KEY orders_created (city, created_at, id),
  KEY orders_finished (city, finished_at),
  KEY orders_unreconciled (city, unreconciled, created_at, id),
  KEY orders_due (city, due_at),
  KEY orders_state (city, state, id),
  KEY orders_attention (city, attention, id),
  KEY orders_merchant (city, merchant_id, id),
  KEY orders_customer (city, customer_id, id),
  KEY orders_courier (city, courier_id, id),
  KEY orders_reference (city, reference, id),
  KEY orders_pickup_phone (city, pickup_phone, id),
  KEY orders_dropoff_phone (city, dropoff_phone, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS order_events (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  version BIGINT NOT NULL,
  kind VARBINARY(32) NOT NULL,
  state VARBINARY(32) NOT NULL,
  actor_role VARBINARY(32) NOT NULL,
  actor_id VARBINARY(128) NOT NULL,
  command_id VARBINARY(128) NOT NULL,
  reason TEXT NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  courier_version BIGINT NOT NULL,
  load_limit INT NOT NULL,
  claimed_at DATETIME(6),
  attempt INT NOT NULL,
  rung INT NOT NULL,
  way VARBINARY(32) NOT NULL,
  search MEDIUMTEXT,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY order_events_key (city, order_id, version)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS offers (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  offer_id VARBINARY(128) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  attempt INT NOT NULL,
  state VARBINARY(32) NOT NULL,
  distance_meters INT NOT NULL,
  explanation TEXT NOT NULL,
  open_version BIGINT NOT NULL,
  close_version BIGINT NOT NULL,
  transfer BOOLEAN NOT NULL,
  size INT NOT NULL,
  route MEDIUMTEXT,
  created_at DATETIME(6) NOT NULL,
  expires_at DATETIME(6) NOT NULL,
  UNIQUE KEY offers_key (city, offer_id, order_id),
  KEY offers_created (city, created_at),
  KEY offers_order (city, order_id),
  KEY offers_courier (city, courier_id, state)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS jobs (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  slot INT NOT NULL,
  UNIQUE KEY jobs_order (city, order_id),
  UNIQUE KEY jobs_slot (city, courier_id, slot)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS payments (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  event_id VARBINARY(255) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  kind VARBINARY(32) NOT NULL,
  currency VARBINARY(3) NOT NULL,
  minor BIGINT NOT NULL,
  occurred_at DATETIME(6) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY payments_key (city, event_id),
  KEY payments_order (city, order_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS repeats (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  entry_point VARBINARY(32) NOT NULL,
  user_agent VARCHAR(200) NOT NULL,
  refused BOOLEAN NOT NULL,
  created_at DATETIME(6) NOT NULL,
  KEY repeats_order (city, order_id, id),
  KEY repeats_created (city, created_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS tariffs (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  version INT NOT NULL,
  kind VARBINARY(32) NOT NULL,
  vehicle VARBINARY(32) NOT NULL,
  zone_id VARBINARY(600) NOT NULL,
  starts_at DATETIME(6),
  ends_at DATETIME(6),
  formula MEDIUMTEXT NOT NULL,
  reason TEXT NOT NULL,
  actor_id VARBINARY(128) NOT NULL,
  ended_by VARBINARY(128) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY tariffs_key (city, version)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS exchange_rates (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  currency VARBINARY(3) NOT NULL,
  effective_at DATETIME(6) NOT NULL,
  units INT NOT NULL,
  rate VARBINARY(32) NOT NULL,
  actor_id VARBINARY(128) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY exchange_rates_key (city, currency, effective_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS ledger_lines (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  order_version BIGINT NOT NULL,
  kind VARBINARY(32) NOT NULL,
  account VARBINARY(32) NOT NULL,
  party VARBINARY(128) NOT NULL,
  currency VARBINARY(3) NOT NULL,
  minor BIGINT NOT NULL,
  memo TEXT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  KEY ledger_lines_order (city, order_id),
  KEY ledger_lines_created (city, created_at, id),
  KEY ledger_lines_party (city, account, party, created_at, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS notices (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  batch BIGINT NOT NULL,
  merchant_id VARBINARY(128) NOT NULL,
  body TEXT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  KEY notices_batch (city, batch, id),
  KEY notices_merchant (city, merchant_id, batch, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS feeds (
  id VARBINARY(63) NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL,
  batch BIGINT NOT NULL,
  pruned_batch BIGINT NOT NULL,
  published_batch BIGINT NOT NULL,
  published_id BIGINT NOT NULL,
  erased_through DATETIME(6) NOT NULL,
  backlogged BOOLEAN NOT NULL,
  alerted_through DATETIME(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS webhooks (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  webhook_id VARBINARY(64) NOT NULL,
  merchant_id VARBINARY(128) NOT NULL,
  url TEXT NOT NULL,
  types TEXT NOT NULL,
  paused BOOLEAN NOT NULL,
  secrets TEXT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  UNIQUE KEY webhooks_key (city, webhook_id),
  KEY webhooks_merchant (city, merchant_id, webhook_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS deliveries (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  webhook_id VARBINARY(64) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  event_id VARBINARY(64) NOT NULL,
  body TEXT NOT NULL,
  dead BOOLEAN NOT NULL,
  attempts INT NOT NULL,
  rejections INT NOT NULL,
  last_error TEXT NOT NULL,
  queued_at DATETIME(6) NOT NULL,
  tried_at DATETIME(6),
  due_at DATETIME(6),
  KEY deliveries_due (city, due_at, webhook_id),
  KEY deliveries_webhook (city, webhook_id, dead, due_at),
  KEY deliveries_order (city, order_id, webhook_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS credentials (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  key_id VARBINARY(64) NOT NULL,
  merchant_id VARBINARY(128) NOT NULL,
  name VARCHAR(100) NOT NULL,
  hash VARBINARY(64) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  expires_at DATETIME(6),
  UNIQUE KEY credentials_key (city, key_id),
  KEY credentials_merchant (city, merchant_id, key_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS documents (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  file_id VARBINARY(64) NOT NULL,
  file TEXT NOT NULL,
  UNIQUE KEY documents_key (city, courier_id, file_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS discards (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  path VARBINARY(400) NOT NULL,
  KEY discards_path (city, path)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS nodes (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  node_id VARBINARY(64) NOT NULL,
  etcd_prefix TEXT NOT NULL,
  peer_address TEXT NOT NULL,
  beat_at DATETIME(6) NOT NULL,
  UNIQUE KEY nodes_key (node_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
