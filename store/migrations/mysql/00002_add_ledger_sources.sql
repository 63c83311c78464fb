-- An entry in the ledger can come from something other than an order. The columns
-- order_id and order_version then hold the ID and version of that source. They keep their
-- names, and source has a default, because earlier nodes go on writing during an upgrade.
--
-- MySQL has no ADD COLUMN IF NOT EXISTS, and this must be safe to repeat after a crash.

-- +goose NO TRANSACTION
-- +goose Up
SET @statement = IF(
  EXISTS (
    SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'ledger_lines' AND column_name = 'source'
  ),
  'DO 0',
  'ALTER TABLE ledger_lines ADD COLUMN source VARBINARY(32) NOT NULL DEFAULT ''ORDER'''
);
PREPARE add_source FROM @statement;
EXECUTE add_source;
DEALLOCATE PREPARE add_source;
