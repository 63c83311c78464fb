-- A city keeps the timings that it learns its kitchens from, and a merchant can ask for ready times.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS timing_batches (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  city VARBINARY(63) NOT NULL,
  timings_before BIGINT NOT NULL,
  timings_through BIGINT NOT NULL,
  timings MEDIUMTEXT NOT NULL,
  UNIQUE KEY timing_batches_key (city, timings_before)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

SET @statement = IF(
  EXISTS (
    SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'merchants' AND column_name = 'estimates_ready_times'
  ),
  'DO 0',
  'ALTER TABLE merchants ADD COLUMN estimates_ready_times BOOLEAN'
);
PREPARE step FROM @statement;
EXECUTE step;
DEALLOCATE PREPARE step;
