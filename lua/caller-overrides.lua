-- Changes one caller's override, reads those that have changed, or reads a page of them all.
-- Keys: <namespace>:v1:{<namespace>:v1:overrides}:callers, a hash from "<policy>:<caller>" to a value as in
--   overrides.lua. Beside it :version, which is when a change was last made and when the two keys expire, each as
--   16 digits of microseconds; overrides.lua tells nodes of it. And :changes, a hash from each recent version to the
--   next one followed by the field that changed. It may be lost at any time, and a node then reads all pages.
-- Arguments: "page" and a cursor; "since" and a version; "revert" and a field; or "set", a field, its value and the
--   most fields.
-- Reply: for a page, the next cursor, then fields and values in turn. For changes, the version that they lead to, then
--   fields and values in turn, where '' is a reverted one. Otherwise "done", or "full".

local KEPT_MICROS = 366 * 24 * 3600 * 1000000
local MOST_CHANGES, CHANGES_KEPT_MILLIS = 10000, '3600000'

if ARGV[1] == 'page' then
  local page = redis.call('HSCAN', KEYS[1], ARGV[2], 'COUNT', 1000)
  return add_live({ page[1] }, page[2])
end

if ARGV[1] == 'since' then
  local reply = { ARGV[2] }
  for _ = 1, 1000 do
    local change = redis.call('HGET', KEYS[3], reply[1])
    if not change then break end
    reply[1] = change:sub(1, 16)
    reply[#reply + 1] = change:sub(17)
    reply[#reply + 1] = redis.call('HGET', KEYS[1], change:sub(17)) or ''
  end
  return reply
end

if ARGV[1] == 'revert' then
  redis.call('HDEL', KEYS[1], ARGV[2])
elseif redis.call('HLEN', KEYS[1]) < tonumber(ARGV[4]) or redis.call('HGET', KEYS[1], ARGV[2]) then
  redis.call('HSET', KEYS[1], ARGV[2], ARGV[3])
else
  return { 'full' }
end
local before = redis.call('MGET', KEYS[2])[1]
before = before and tonumber(before:sub(1, 16)) or 0
local version = string.format('%016.0f', math.max(now, before + 1))
local millis = string.format('%.0f', KEPT_MICROS / 1000)
redis.call('SET', KEYS[2], version .. string.format('%016.0f', now + KEPT_MICROS), 'PX', millis)
redis.call('PEXPIRE', KEYS[1], millis)
if redis.call('HLEN', KEYS[3]) >= MOST_CHANGES then redis.call('DEL', KEYS[3]) end
redis.call('HSET', KEYS[3], string.format('%016.0f', before), version .. ARGV[2])
redis.call('PEXPIRE', KEYS[3], CHANGES_KEPT_MILLIS)
return { 'done' }
