-- Reads a batch's requests, stores their counters and reports their state. The head of decide.lua describes the bytes.
-- Keys, arguments, reply: those of decide.lua.

local SHADOW, SLOTS, CLOSE, NOTICES, NEEDS_ONE = 1, 2, 4, 8, 16
local ALGORITHMS = { 'sliding-window', 'fixed-window', 'token-bucket', 'fixed-window' }
local CALENDAR = 4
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
  local rate = { algorithm = use(ALGORITHMS[kind]), permits = permits, capacity = capacity, period = period }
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
    needed = flags >= NEEDS_ONE and 1 or cost, banned_until = 0, open = 0, open_until = 0 }
  if values[ban_key] or open_key > 0 then use('ban-state').read(request) end
  for index = 1, counters do
    key, rate, at = unpack_at('>HH', input, at)
    local counter = rates[rate].algorithm.advance(values[key], rates[rate])
    counter.key, request[index] = key, counter
  end
  if flags >= SLOTS and has_flag(request, SLOTS) then
    request.slots_key, request.slots, request.lease, at = unpack_at('>Hdd', input, at)
    request.holders = use('slots').read(values[request.slots_key])
  end
  if flags >= NOTICES and has_flag(request, NOTICES) then
    for index = 1, counters do request[index].notice_key, at = unpack_at('>H', input, at) end
    request.percents = read_numbers(read_numbers(1)[1])
  end
  return request
end

local function free_slots(request)
  return request.holders and request.slots - #request.holders / 14 or math.huge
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
  use('ban-state').write(request, usage_lifetime)
end

local function is_behind_open_charges(request, cost)
  local most = 0
  for index = 1, #request do most = max(most, shortfall(request[index], cost)) end
  return most > 0 and most <= request.open
end

-- Adds a request's state to the reply, with the notices that are due.
-- `cost` is what the retry is for: zero after a charge.
local function report(request, cost, ban_started, took_slot)
  local log, ban_left = request.open_log, request.banned_until - now
  if log or ban_left > 0 then
    local verdict = ban_started and 1 or is_behind_open_charges(request, cost) and 2 or 0
    reply[#reply + 1] = pack('>Bddd', verdict, max(0, ban_left), log and log.generation or 0, log and log.mark or 0)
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
    reply[#reply + 1] = counter.notice_key > 0 and pack('BB', use('notices')(counter, request.percents)) or '\0\0'
  end
end
