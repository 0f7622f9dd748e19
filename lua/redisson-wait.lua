-- How long a call that RRateLimiter has refused must wait, which RRateLimiter itself does not tell. Writes nothing.
-- Key: its sorted set of charges. A score is a node's time in milliseconds, and a member ends with the permits taken.
-- Arguments: this node's time and the period, both in milliseconds, and how many permits must return.
-- Reply: the wait in milliseconds; the whole period if more than a thousand charges must return.

local node_now, period, permits = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local most = math.min(permits, 1000)
local charges = redis.call('ZRANGEBYSCORE', KEYS[1], string.format('(%.0f', node_now - period), '+inf', 'WITHSCORES',
  'LIMIT', 0, most)
local wait = 1
for index = 1, #charges, 2 do
  local _, taken = struct.unpack('Bc0I', charges[index])
  permits, wait = permits - taken, charges[index + 1] + period - node_now
  if permits <= 0 then return wait end
end
return #charges == 2 * most and period or wait
