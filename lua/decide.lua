-- Runs a batch of operations, each all or nothing. The steps are those of Account.java.
--
-- Keys: every key that the batch touches, each once.
-- Argument: one string, big-endian, written by Batch.java. d is a double, H two bytes and B one.
--   header     d deadline, d last generation, H rates
--   rate       B algorithm, d permits, d capacity, d period; for a calendar also d from, d boundary, d next boundary
--   operation  B kind, H times, H requests; operations follow on to the end
--   request    H ban's key, H open charges' key or 0, B flags, d cost, d ban, H counters
--              With the flag NEEDS_ONE its cost is 0, and it fits only while a permit is left.
--   counter    H key, H rate
--   slots      H key, d limit, d lease; after its counters, if a request has the flag SLOTS
--   notices    H key or 0 for each counter, d percents, and d for each of those; last, if it has the flag NOTICES
-- What a kind needs beyond that follows its requests, and is described at its function, here or in changes.lua.
-- Reply: one string that begins with d now. If the batch was late, or its calendar was, that is all. Otherwise each
-- operation has H admitted, then its requests' states as charged if any was admitted, then as uncharged if any was not.
--   state      B 1 if a ban started and 2 if only open charges are in the way, d ban left,
--              d generation and d mark of the open charges, and for each counter
--              d used, d retry, d more, d reset, d generation, d mark, d drained. Waits are microseconds.
--              With SLOTS, then d slots in use and B whether the call found none.
--              With NOTICES, then for each counter B percent noticed before, and B percent noticed now.
--
-- An algorithm is a table of steps:
--   advance(value, rate)            the counter in a stored value, without the permits that have returned
--   wait_for(counter, permits)      how long until so many of the permits in use have returned
--   add(counter, cost)              records a charge
--   add_earlier(counter, cost, lifetime)  records a charge that a node made by itself, and that returns after so long
--   remove(counter, cost, receipt)  takes out what is still in use of a charge
--   value(counter)                  what to store

-- How many times the request's cost and its slot fit, up to `times`.
local function room(request, times)
  if request.banned_until > now then return 0 end
  if request.holders then times = min(times, free_slots(request)) end
  for index = 1, #request do
    local counter = request[index]
    if counter.rate.capacity == 0 then return 0 end
    local free = counter.rate.capacity - counter.used
    if request.needed > 0 and request.needed > free then return 0 end
    if request.cost > 0 and request.cost * times > free then times = floor(free / request.cost) end
  end
  return times > 0 and times or 0
end

local function charge(request, cost)
  for index = 1, #request do
    local counter = request[index]
    counter.rate.algorithm.add(counter, cost)
    store(counter)
  end
  if request.open_log then
    use('ban-state').open(request, cost)
    store_ban_state(request)
  end
end

-- A ban is earned by a cost that could fit, and would not even if every open charge were refunded.
local function has_earned_ban(request)
  local earned = false
  for index = 1, #request do
    local counter = request[index]
    if request.cost > counter.rate.capacity or counter.rate.capacity == 0 then return false end
    earned = earned or shortfall(counter, request.needed) > request.open
  end
  return earned and use('ban-state').ban_start(request) + request.ban > now
end

local function refuse(request, may_ban)
  local ban_started = may_ban and request.ban > 0 and request.banned_until <= now and has_earned_ban(request)
  if ban_started then
    request.banned_until = use('ban-state').ban_start(request) + request.ban
    store_ban_state(request)
  end
  report(request, request.needed, ban_started)
end

-- Decides `times` equal calls in one step, and returns how many it admitted. A shadow request refuses nothing, and is
-- charged only if it fits. If any request has slots, they are followed by d holder for each call. A call that finds no
-- slot starts no ban.
local function spend(requests, times)
  local admitted, holders, may_ban = times, nil, true
  for index = 1, #requests do
    local request = requests[index]
    if request.flags % 2 ~= SHADOW then admitted = room(request, admitted) end
    if request.holders and not holders then holders = read_numbers(times) end
  end
  for index = 1, admitted > 0 and #requests or 0 do
    local request = requests[index]
    local fits = request.flags % 2 ~= SHADOW or room(request, 1) == 1
    if fits and request.cost > 0 then charge(request, request.cost * admitted) end
    if fits and request.holders then
      request.holders = use('slots').take(request.holders, holders, admitted, request.lease)
      use('slots').write(request.slots_key, request.holders)
    end
    report(request, fits and 0 or request.needed, false, fits)
  end
  if admitted == times then return admitted end
  for index = 1, #requests do
    may_ban = may_ban and (has_flag(requests[index], SHADOW) or free_slots(requests[index]) > 0)
  end
  for index = 1, #requests do refuse(requests[index], may_ban) end
  return admitted
end

local SPEND = 1

local function run_operation()
  local kind, times, count
  kind, times, count, at = unpack_at('>BHH', input, at)
  local requests, admitted, admitted_at = { nil }, 0, #reply + 1
  for index = 1, count do requests[index] = read_request() end
  reply[admitted_at] = ''
  if kind == SPEND then
    admitted = spend(requests, times)
  else
    for index = 1, #requests do
      local request = requests[index]
      use('changes')[kind](request, times)
      report(request, request.needed)
    end
  end
  reply[admitted_at] = admitted == 1 and '\0\1' or pack('>H', admitted)
end

-- Redis may run this script after the node has stopped waiting for it. The deadline makes such a script write nothing.
local deadline, rate_count
deadline, last_generation, rate_count, at = unpack_at('>ddH', input)
if now > deadline then return reply[1] end
for index = 1, rate_count do
  rates[index] = read_rate()
  if not rates[index] then return reply[1] end
end
while at <= #input do run_operation() end
write_all()
return table.concat(reply)
