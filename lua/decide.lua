-- Runs a batch of operations, each all or nothing. The steps are those of Account.java.
--
-- Keys: every key that the batch touches, each once.
-- Argument: one string, big-endian, written by Batch.java. d is a double, H two bytes and B one.
--   header     d deadline, d last generation, H rates
--   rate       B algorithm, d permits, d capacity, d period; for a calendar also d from, d boundary, d next boundary
--   operation  B kind, H times, H requests; operations follow on to the end
--   request    H ban's key, H open charges' key or 0, B flags, d cost, d ban, H counters
--   counter    H key, H rate
--   slots      H key, d limit, d lease; after its counters, if a request has the flag SLOTS
--   notices    H key or 0 for each counter, d percents, and d for each of those; last, if it has the flag NOTICES
-- What a kind needs beyond that follows its requests, and is described at its function.
-- Reply: one string that begins with d now. If the batch was late, or its calendar was, that is all. Otherwise each
-- operation has H admitted, then its requests' states as charged if any was admitted, then as uncharged if any was not.
--   state      B ban started, d ban left, d generation and d mark of the open charges, and for each counter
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

local SHADOW, SLOTS, CLOSE, NOTICES = 1, 2, 4, 8
local ALGORITHMS = { sliding_window, fixed_window, token_bucket, fixed_window }
local CALENDAR = 4
local LARGEST_COUNT = 1e12
local NO_BAN_STATE = pack('>Bddd', 0, 0, 0, 0)

local input, at = ARGV[1], 1
local rates, reply = {}, { pack('>d', now) }

local function has_flag(request, flag)
  return request.flags % (2 * flag) >= flag
end

local function read_numbers(count)
  local numbers = {}
  for index = 1, count do numbers[index], at = unpack_at('>d', input, at) end
  return numbers
end

-- Lua knows no time zones, so Java offers a moment and the two calendar boundaries after it. Returns nothing if
-- Redis's clock lies outside them.
local function read_rate()
  local kind, permits, capacity, period, from, boundary, next_boundary
  kind, permits, capacity, period, at = unpack_at('>Bddd', input, at)
  local rate = { algorithm = ALGORITHMS[kind], permits = permits, capacity = capacity, period = period }
  if kind == CALENDAR then
    from, boundary, next_boundary, at = unpack_at('>ddd', input, at)
    if now < from or now >= next_boundary then return end
    rate.calendar_end = now < boundary and boundary or next_boundary
  end
  return rate
end

-- A request holds its caller's ban state, and its counters as a list. The nil makes room for the first, which spares
-- Lua rebuilding the table.
local function read_request()
  local ban_key, open_key, flags, cost, ban, counters, key, rate
  ban_key, open_key, flags, cost, ban, counters, at = unpack_at('>HHBddH', input, at)
  local request = { nil, ban_key = ban_key, open_key = open_key, flags = flags, cost = cost, ban = ban,
    banned_until = 0, open = 0, open_until = 0 }
  ban_state.read(request)
  for index = 1, counters do
    key, rate, at = unpack_at('>HH', input, at)
    local counter = rates[rate].algorithm.advance(values[key], rates[rate])
    counter.key, request[index] = key, counter
  end
  if flags >= SLOTS and has_flag(request, SLOTS) then
    request.slots_key, request.slots, request.lease, at = unpack_at('>Hdd', input, at)
    request.holders = slots.read(values[request.slots_key])
  end
  if flags >= NOTICES then
    for index = 1, counters do request[index].notice_key, at = unpack_at('>H', input, at) end
    request.percents = read_numbers(read_numbers(1)[1])
  end
  return request
end

local function free_slots(request)
  return request.holders and request.slots - #request.holders / 14 or math.huge
end

local function read_receipt()
  local receipt = {}
  receipt.generation, receipt.mark, receipt.drained, at = unpack_at('>ddd', input, at)
  return receipt
end

-- How long until so many permits have returned, or all that are in use if those are fewer.
local function wait_for(counter, permits)
  if permits <= 0 or counter.used == 0 or counter.rate.capacity == 0 then return 0 end
  return counter.rate.algorithm.wait_for(counter, permits < counter.used and permits or counter.used)
end

local function shortfall(counter, cost)
  return cost > 0 and counter.used + cost - counter.rate.capacity or 0
end

local function store(counter)
  put(counter.key, counter.rate.algorithm.value(counter), wait_for(counter, counter.used))
end

local function store_ban_state(request)
  local usage_lifetime = 0
  for index = 1, #request do usage_lifetime = max(usage_lifetime, wait_for(request[index], request[index].used)) end
  ban_state.write(request, usage_lifetime)
end

-- Adds a request's state to the reply, with the notices that are due.
-- `cost` is what the retry is for: zero after a charge.
local function report(request, cost, ban_started, took_slot)
  local log, ban_left = request.open_log, request.banned_until - now
  if log or ban_left > 0 then
    reply[#reply + 1] = pack('>Bddd', ban_started and 1 or 0, max(0, ban_left), log and log.generation or 0,
      log and log.mark or 0)
  else
    reply[#reply + 1] = NO_BAN_STATE
  end
  for index = 1, #request do
    local counter = request[index]
    local used, capacity = counter.used, counter.rate.capacity
    reply[#reply + 1] = pack('>ddddddd', used, cost > 0 and wait_for(counter, shortfall(counter, cost)) or 0,
      wait_for(counter, used > capacity and used - capacity + 1 or 1), wait_for(counter, used),
      counter.generation, counter.mark or 0, counter.drained or 0)
  end
  if request.holders then
    reply[#reply + 1] = pack('>dB', #request.holders / 14, not took_slot and free_slots(request) <= 0 and 1 or 0)
  end
  for index = 1, request.percents and #request or 0 do
    local counter = request[index]
    reply[#reply + 1] = counter.notice_key > 0 and pack('BB', notice(counter, request.percents)) or '\0\0'
  end
end

-- How many times the request's cost and its slot fit, up to `times`.
local function room(request, times)
  if request.banned_until > now then return 0 end
  if request.holders then times = min(times, free_slots(request)) end
  for index = 1, #request do
    local counter = request[index]
    if counter.rate.capacity == 0 then return 0 end
    if request.cost > 0 then times = min(times, floor((counter.rate.capacity - counter.used) / request.cost)) end
  end
  return max(0, times)
end

local function charge(request, cost)
  for index = 1, #request do
    local counter = request[index]
    counter.rate.algorithm.add(counter, cost)
    store(counter)
  end
  if request.open_log then
    ban_state.open(request, cost)
    store_ban_state(request)
  end
end

-- A ban is earned by a cost that could fit, and would not even if every open charge were refunded.
local function has_earned_ban(request)
  local earned = false
  for index = 1, #request do
    local counter = request[index]
    if request.cost > counter.rate.capacity or counter.rate.capacity == 0 then return false end
    earned = earned or shortfall(counter, request.cost) > request.open
  end
  return earned and ban_state.ban_start(request) + request.ban > now
end

local function refuse(request, may_ban)
  local ban_started = may_ban and request.ban > 0 and request.banned_until <= now and has_earned_ban(request)
  if ban_started then
    request.banned_until = ban_state.ban_start(request) + request.ban
    store_ban_state(request)
  end
  report(request, request.cost, ban_started)
end

-- Decides `times` equal calls in one step, and returns how many it admitted. A shadow request refuses nothing, and is
-- charged only if it fits. If any request has slots, they are followed by d holder for each call. A call that finds no
-- slot starts no ban.
local function spend(requests, times)
  local admitted, holders, may_ban = times, nil, true
  for index = 1, #requests do
    local request = requests[index]
    if not has_flag(request, SHADOW) then admitted = room(request, admitted) end
    if request.holders and not holders then holders = read_numbers(times) end
  end
  for index = 1, admitted > 0 and #requests or 0 do
    local request = requests[index]
    local fits = not has_flag(request, SHADOW) or room(request, 1) == 1
    if fits and request.cost > 0 then charge(request, request.cost * admitted) end
    if fits and request.holders then
      request.holders = slots.take(request.holders, holders, admitted, request.lease)
      slots.write(request.slots_key, request.holders)
    end
    report(request, fits and 0 or request.cost, false, fits)
  end
  if admitted == times then return admitted end
  for index = 1, #requests do
    may_ban = may_ban and (has_flag(requests[index], SHADOW) or free_slots(requests[index]) > 0)
  end
  for index = 1, #requests do refuse(requests[index], may_ban) end
  return admitted
end

local function look()
end

-- The request is followed by d permits given back, d overrun, the receipt of its open charge, and that of each counter.
-- An overrun is charged whether or not it fits.
local function settle(request)
  local given_back, overrun
  given_back, overrun, at = unpack_at('>dd', input, at)
  local open_receipt = read_receipt()
  for index = 1, #request do
    local counter = request[index]
    local receipt = read_receipt()
    if given_back > 0 and counter.used > 0 and receipt.generation == counter.generation then
      counter.rate.algorithm.remove(counter, given_back, receipt)
      store(counter)
    elseif overrun > 0 and counter.used < LARGEST_COUNT then
      counter.rate.algorithm.add(counter, min(overrun, LARGEST_COUNT - counter.used))
      store(counter)
    end
  end
  if has_flag(request, CLOSE) then
    ban_state.close(request, open_receipt)
    store_ban_state(request)
  end
end

local function ban(request)
  request.banned_until = request.ban > 0 and now + request.ban or 0
  store_ban_state(request)
end

local function reset(request)
  for index = 1, #request do
    local counter = request[index]
    counter.used = 0
    put(counter.key, false, 0)
    if request.percents and counter.notice_key > 0 then put(counter.notice_key, false, 0) end
  end
  request.banned_until = 0
  put(request.ban_key, false, 0)
  if request.open_log then put(request.open_key, false, 0) end
end

-- Adds what a node admitted while Redis did not answer, whether or not it fits. The request is followed, for each
-- counter, by d charges, and then d permits and d lifetime for each of those.
local function add_unsent(request)
  local charges, permits, lifetime
  for index = 1, #request do
    local counter = request[index]
    charges, at = unpack_at('>d', input, at)
    for _ = 1, charges do
      permits, lifetime, at = unpack_at('>dd', input, at)
      permits = min(permits, LARGEST_COUNT - counter.used)
      if permits > 0 then counter.rate.algorithm.add_earlier(counter, permits, lifetime) end
    end
    store(counter)
  end
  if request.ban > 0 and now + request.ban > request.banned_until then ban(request) end
end

-- The request is followed by d holder for each of its `times`.
local function release(request, times)
  for _, holder in ipairs(read_numbers(times)) do request.holders = slots.release(request.holders, holder) end
  slots.write(request.slots_key, request.holders)
end

-- The request is followed by d holders, and then d holder and d lease for each of those.
local function renew(request)
  local numbers, leases = read_numbers(2 * read_numbers(1)[1]), {}
  for index = 1, #numbers, 2 do leases[numbers[index]] = numbers[index + 1] end
  request.holders = slots.renew(request.holders, leases)
  slots.write(request.slots_key, request.holders)
end

local SPEND = 1
local OTHER_KINDS = { [2] = look, [3] = settle, [4] = ban, [5] = reset, [6] = add_unsent, [7] = release,
  [8] = renew }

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
      OTHER_KINDS[kind](request, times)
      report(request, request.cost)
    end
  end
  reply[admitted_at] = pack('>H', admitted)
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
