-- Adds a node's batch to a page of one day's usage, or reads a part of that page.
-- Key: <namespace>:v1:{usage:<policy>:<day>:<page>}, a hash from caller to permits. A field " <node>" has the number of
--   that node's latest batch, so a batch that is sent again adds nothing.
-- Arguments: a cursor, to read. To add: the node's field, the batch's number, the key's lifetime in milliseconds, and
--   then callers and permits in turn.
-- Reply: to a read, the next cursor, then fields and values in turn. Otherwise an empty list.

if #ARGV == 1 then
  local part = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 1000)
  table.insert(part[2], 1, part[1])
  return part[2]
end

if tonumber(redis.call('HGET', KEYS[1], ARGV[1]) or 0) < tonumber(ARGV[2]) then
  -- First, because a full Redis refuses only a script's first write.
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
  redis.call('PEXPIRE', KEYS[1], ARGV[3])
  for index = 4, #ARGV, 2 do
    local added = redis.pcall('HINCRBY', KEYS[1], ARGV[index], ARGV[index + 1])
    -- One caller's total may be past 63 bits. Any other failure is of the whole batch, which must come again.
    if type(added) == 'table' and index == 4 and not added.err:find('overflow') then
      redis.call('HDEL', KEYS[1], ARGV[1])
      return added
    end
  end
end
return {}
