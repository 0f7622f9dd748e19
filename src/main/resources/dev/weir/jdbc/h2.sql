CREATE TABLE IF NOT EXISTS weir_account (
  id VARBINARY(16) PRIMARY KEY, expires BIGINT DEFAULT 0 NOT NULL, state VARBINARY);
CREATE INDEX IF NOT EXISTS weir_account_expires ON weir_account (expires);
CREATE TABLE IF NOT EXISTS weir_entry (
  id VARBINARY(32) PRIMARY KEY, expires BIGINT DEFAULT 0 NOT NULL, name VARBINARY, content VARBINARY);
CREATE INDEX IF NOT EXISTS weir_entry_expires ON weir_entry (expires);
CREATE TABLE IF NOT EXISTS weir_usage (
  id VARBINARY(32) PRIMARY KEY, namespace VARCHAR, policy VARCHAR, usage_day DATE, caller VARCHAR,
  used BIGINT DEFAULT 0 NOT NULL);
CREATE TABLE IF NOT EXISTS weir_schema (version INT PRIMARY KEY);
MERGE INTO weir_schema KEY (version) VALUES (1);
