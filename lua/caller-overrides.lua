-- Changes one caller's override, or reads a page of them all.
-- Keys: <namespace>:v1:{<namespace>:v1:overrides}:callers, a hash from "<policy>:<caller>" to a value as in
--   overrides.lua; and beside it :version, which is when a change was last made and when the two keys expire, each as
--   16 digits of microseconds. Nodes read the hash only when overrides.lua tells them of a new version.
-- Arguments: "page" and a cursor; "revert" and a field; or "set", a field, its value and the most fields.
-- Reply: for a page, the next cursor, then fields and values in turn. Otherwise "done", or "full".

local KEPT_MICROS = 366 * 24 * 3600 * 1000000

if ARGV[1] == 'page' then
  local page = redis.call('HSCAN', KEYS[1], ARGV[2], 'COUNT', 1000)
  return add_live({ page[1] }, page[2])
end

if ARGV[1] == 'revert' then
  redis.call('HDEL', KEYS[1], ARGV[2])
elseif redis.call('HLEN', KEYS[1]) < tonumber(ARGV[4]) or redis.call('HGET', KEYS[1], ARGV[2]) then
  redis.call('HSET', KEYS[1], ARGV[2], ARGV[3])
else
  return { 'full' }
end
local before = redis.call('MGET', KEYS[2])[1]
local changed = math.max(now, (before and tonumber(before:sub(1, 16)) or 0) + 1)
local millis = string.format('%.0f', KEPT_MICROS / 1000)
redis.call('SET', KEYS[2], string.format('%016.0f', changed) .. string.format('%016.0f', now + KEPT_MICROS),
  'PX', millis)
redis.call('PEXPIRE', KEYS[1], millis)
return { 'done' }
