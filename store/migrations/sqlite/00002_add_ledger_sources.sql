-- An entry in the ledger can come from something other than an order. The columns
-- order_id and order_version then hold the ID and version of that source.

-- +goose Up
ALTER TABLE ledger_lines ADD COLUMN source TEXT NOT NULL DEFAULT 'ORDER';
