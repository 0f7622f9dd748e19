CREATE TABLE IF NOT EXISTS weir_account (
  id BYTEA PRIMARY KEY, expires BIGINT NOT NULL DEFAULT 0, state BYTEA) WITH (fillfactor = 70);
CREATE INDEX IF NOT EXISTS weir_account_expires ON weir_account (expires);
CREATE TABLE IF NOT EXISTS weir_entry (
  id BYTEA PRIMARY KEY, expires BIGINT NOT NULL DEFAULT 0, name BYTEA, content BYTEA);
CREATE INDEX IF NOT EXISTS weir_entry_expires ON weir_entry (expires);
CREATE TABLE IF NOT EXISTS weir_usage (
  id BYTEA PRIMARY KEY, namespace TEXT, policy TEXT, usage_day DATE, caller TEXT, used BIGINT NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS weir_schema (version INT PRIMARY KEY);
INSERT INTO weir_schema VALUES (1) ON CONFLICT DO NOTHING;
