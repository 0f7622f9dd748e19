-- Reads the fleet's live overrides, after changing one if asked.
-- Key: <namespace>:v1:overrides, a hash from policy to "<until>\n<rate>\n<mode>\n<author>".
--   <until> is in milliseconds since the epoch, or 0 for "until reverted".
-- The first two keys of caller-overrides.lua follow.
-- Arguments: none to read; a policy to revert it; a policy and its value to set it.
-- Reply: the version of the overrides for single callers, or zeros. Then policies and values in turn, without those
-- that have ended.

local KEPT_MILLIS = 366 * 24 * 3600 * 1000

local stored = redis.pcall('HGETALL', KEYS[1])
if stored.err then
  if not stored.err:find('WRONGTYPE') then return stored end
  redis.call('DEL', KEYS[1])
end

if ARGV[2] then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
elseif ARGV[1] then
  redis.call('HDEL', KEYS[1], ARGV[1])
end
if ARGV[1] or stored.err then stored = redis.call('HGETALL', KEYS[1]) end

local version = redis.call('MGET', KEYS[3])[1]
version = version and #version == 32 and version:match('^%d+$')
if version and tonumber(version:sub(17)) - now < KEPT_MILLIS * 500 then
  local millis = string.format('%.0f', KEPT_MILLIS)
  redis.call('SET', KEYS[3], version:sub(1, 16) .. string.format('%016.0f', now + KEPT_MILLIS * 1000), 'PX', millis)
  redis.call('PEXPIRE', KEYS[2], millis)
end

local current = add_live({ version and version:sub(1, 16) or '0000000000000000' }, stored)

-- Every key expires. This one is renewed while any node reads it.
if #current > 1 and redis.call('PTTL', KEYS[1]) < KEPT_MILLIS / 2 then
  redis.call('PEXPIRE', KEYS[1], string.format('%.0f', KEPT_MILLIS))
end
return current
