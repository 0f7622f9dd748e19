-- Reads the fleet's live overrides, after changing one if asked.
-- Key: <namespace>:v1:overrides, a hash from policy to "<until>\n<rate>\n<mode>\n<author>".
--   <until> is in milliseconds since the epoch, or 0 for "until reverted".
-- Arguments: none to read; a policy to revert it; a policy and its value to set it.
-- Reply: policies and values in turn, without those that have ended.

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

local current = {}
for index = 1, #stored, 2 do
  local ends = tonumber(stored[index + 1]:match('^%d+'))
  if ends == 0 or (ends and ends * 1000 > now) then
    current[#current + 1] = stored[index]
    current[#current + 1] = stored[index + 1]
  else
    redis.call('HDEL', KEYS[1], stored[index])
  end
end

-- Every key expires. This one is renewed while any node reads it.
if #current > 0 and redis.call('PTTL', KEYS[1]) < KEPT_MILLIS / 2 then
  redis.call('PEXPIRE', KEYS[1], string.format('%.0f', KEPT_MILLIS))
end
return current
