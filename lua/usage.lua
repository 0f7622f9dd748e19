-- Keeps usage by day. Its keys have no expiry, so no volatile-* policy evicts them, and Weir deletes the old ones.
-- Key: a page, <namespace>:v1:{usage:<policy>:<day>:<page>}, which is a hash from caller to permits. A field " <node>"
--   has the number of that node's latest batch, so a batch that is sent again adds nothing, and " batches" counts them.
--   Or a policy's ledger, <namespace>:v1:{usage:<policy>:ledger}, a hash that Ledger.java describes.
-- Arguments, for a page or the ledger:
--   read   a cursor
--   add    the node's field, the batch's number, and then callers and permits in turn
--   drop
--   enter  a name, its text or '' to remove it, and the time
-- Reply: to a read, the next cursor, then fields and values in turn. Otherwise an empty list.

local key, command = KEYS[1], ARGV[1]

if command == 'read' then
  local part = redis.call('HSCAN', key, ARGV[2], 'COUNT', 1000)
  table.insert(part[2], 1, part[1])
  return part[2]
elseif command == 'drop' then
  redis.call('DEL', key)
elseif command == 'enter' then
  if not redis.call('HGET', key, 'since') then redis.call('HSET', key, 'since', ARGV[4]) end
  if ARGV[3] == '' then redis.call('HDEL', key, ARGV[2]) else redis.call('HSET', key, ARGV[2], ARGV[3]) end
elseif tonumber(redis.call('HGET', key, ARGV[2]) or 0) < tonumber(ARGV[3]) then
  -- First, because a full Redis refuses only a script's first write.
  redis.call('HSET', key, ARGV[2], ARGV[3])
  -- If this fails, so would the rest, and the batch must come again.
  local counted = redis.pcall('HINCRBY', key, ' batches', 1)
  if type(counted) == 'table' then
    redis.call('HDEL', key, ARGV[2])
    return counted
  end
  -- One caller's total may be past 63 bits, which is no reason to fail the others.
  for index = 4, #ARGV, 2 do redis.pcall('HINCRBY', key, ARGV[index], ARGV[index + 1]) end
end
return {}
