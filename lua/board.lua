-- Posts entries on one topic of the board, or reads a part of that topic.
-- Key: <namespace>:v1:{board:<topic>}, a hash from an entry's name to "<until>\n<text>".
--   <until> is in milliseconds since the epoch. The key lasts as long as its last entry.
-- Arguments: none, to count; a cursor, to read. To post: the most entries that the topic may have, and then names and
--   values in turn. A value that has ended removes its entry.
-- Reply: the count, with ended entries that no read has dropped yet. To a read, the next cursor, then names and values
--   in turn. To a post, now in milliseconds.

if #ARGV == 0 then return { string.format('%.0f', redis.call('HLEN', KEYS[1])) } end
if #ARGV == 1 then
  local part = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 1000)
  return add_live({ part[1] }, part[2])
end

local now_millis, longest = math.floor(now / 1000), 0
local has_room = redis.call('HLEN', KEYS[1]) < tonumber(ARGV[1])
for index = 2, #ARGV, 2 do
  local lifetime = tonumber(ARGV[index + 1]:match('^%d+')) - now_millis
  if lifetime <= 0 then
    redis.call('HDEL', KEYS[1], ARGV[index])
  elseif has_room then
    redis.call('HSET', KEYS[1], ARGV[index], ARGV[index + 1])
    longest = math.max(longest, lifetime)
  end
end
if longest > 0 and longest > redis.call('PTTL', KEYS[1]) then
  redis.call('PEXPIRE', KEYS[1], string.format('%.0f', longest))
end
return { string.format('%.0f', now_millis) }
