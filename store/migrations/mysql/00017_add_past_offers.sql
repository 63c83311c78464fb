-- An order that finished long ago now has its offers packed with its events. A row of past_offers keeps what the
-- report on couriers counts of one.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS past_offers (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  courier_id VARBINARY(128) NOT NULL,
  state VARBINARY(32) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  KEY past_offers_created (city, created_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
