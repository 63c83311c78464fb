-- The days report is added up ahead, an hour of orders at a time. A row of stale_hours says that an hour's sum
-- is out of date. An order that finished long ago has its events packed into one row. Bookmarks say how far
-- each of those chores has come. installation has a row for each default that only a new installation gets.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS hour_sums (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  starts_at DATETIME(6) NOT NULL,
  body MEDIUMTEXT NOT NULL,
  UNIQUE KEY hour_sums_key (city, starts_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS stale_hours (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  starts_at DATETIME(6) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  KEY stale_hours_start (city, starts_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS packed_histories (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  packed MEDIUMBLOB NOT NULL,
  UNIQUE KEY packed_histories_key (city, order_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS bookmarks (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  chore VARBINARY(32) NOT NULL,
  reached_at DATETIME(6) NOT NULL,
  order_id VARBINARY(36) NOT NULL,
  UNIQUE KEY bookmarks_key (city, chore)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS installation (
  id VARBINARY(32) NOT NULL PRIMARY KEY
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
