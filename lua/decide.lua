-- Runs a batch of operations, each all or nothing. Reads every key first and writes last, so that a batch which
-- is late, or meets a full or read-only Redis, writes nothing.
--
-- Keys: every counter and guard that the batch touches, each once.
-- Argument: one string, big-endian, written by Batch.java. d is a double, H two bytes and B one.
--   header     d deadline, d seed for generations, H quotas
--   quota      B algorithm, d permits, d capacity, d period; for a calendar also d from, d boundary, d next boundary
--   operation  B kind, H claims; operations follow one another to the end
--   claim      H guard's key, B flags, d cost, d ban, H counters
--   counter    H key, H quota; to settle also d generation, d mark, d drained
-- Reply: one string that begins with d now. If the batch was late, or its calendar was, that is all. Otherwise
-- B 1 follows, and then for each claim of a SPEND or a LOOK:
--   d ban left, B 1 if charged or 2 if the ban began, and for each counter:
--   d used, d retry (-1 for never), d more, d reset, d generation, d mark, d drained

local SPEND, LOOK, SETTLE, BAN, RESET = 1, 2, 3, 4, 5
local CALENDAR = 4
-- Flags of a claim. Under SETTLE the same bits are CLOSE and REFUND.
local PROVISIONAL, SHADOW = 1, 2
local CLOSE, REFUND = 1, 2

local request, band = ARGV[1], bit.band
local deadline, seed, quota_count, at = unpack_at('>ddH', request)
if now > deadline then return pack('>d', now) end

local makers, algorithms, quotas = { sliding_window, fixed_window, token_bucket, calendar }, {}, {}
for index = 1, quota_count do
  local kind, permits, capacity, period
  kind, permits, capacity, period, at = unpack_at('>Bddd', request, at)
  algorithms[kind] = algorithms[kind] or makers[kind]()
  local quota = { algorithm = algorithms[kind], permits = permits, capacity = capacity, period = period }
  if kind == CALENDAR then
    local from
    from, quota.boundary, quota.next_boundary, at = unpack_at('>ddd', request, at)
    if now < from or now >= quota.next_boundary then return pack('>d', now) end
  end
  quotas[index] = quota
end

-- MGET takes a key of another type for a missing one, and SET replaces it: such a key heals and harms nobody.
local values = redis.call('MGET', unpack(KEYS))
local counters, guards, erased, reply, replies = {}, {}, {}, { pack('>dB', now, 1) }, 1

local function counter_at(key, quota)
  local counter = counters[key]
  if not counter then
    counter = quota.algorithm.load(values[key])
    counters[key] = counter
    quota.algorithm.advance(counter, quota)
  end
  return counter
end

local function guard_at(key)
  guards[key] = guards[key] or load_guard(values[key])
  return guards[key]
end

-- Most callers have no guard, and get no table for one.
local function ban_left(key)
  return (values[key] or guards[key]) and max(0, guard_at(key).banned_until - now) or 0
end

-- Reads the claim at `from`. Returns whether it fits, its flags, and where the next one begins.
local function check(from)
  local guard_key, flags, cost, _, count, next_at = unpack_at('>HBddH', request, from)
  local fits = ban_left(guard_key) == 0
  for _ = 1, count do
    local key, index
    key, index, next_at = unpack_at('>HH', request, next_at)
    local quota = quotas[index]
    local used = counter_at(key, quota).used
    fits = fits and quota.capacity > 0 and (cost == 0 or used + cost <= quota.capacity)
  end
  return fits, flags, next_at
end

-- Charges the claim at `at` or leaves it, starts a ban if one is due, and replies.
local function conclude(charge)
  local guard_key, flags, cost, ban, count
  guard_key, flags, cost, ban, count, at = unpack_at('>HBddH', request, at)
  charge = charge and cost > 0
  local heading, never, over = replies + 1, false, 0
  replies = heading
  reply[heading] = ''
  for _ = 1, count do
    local key, index
    key, index, at = unpack_at('>HH', request, at)
    local counter, quota = counters[key], quotas[index]
    local wait_for, capacity, retry, more, reset = quota.algorithm.wait_for, quota.capacity, 0, 0, 0
    if charge then
      if counter.used == 0 then
        seed = seed + 2
        counter.generation = seed
      end
      quota.algorithm.add(counter, quota, cost)
      counter.used, counter.quota, counter.dirty = counter.used + cost, quota, true
    elseif cost > capacity or capacity == 0 then
      retry, never = -1, true
    elseif cost > 0 and counter.used + cost > capacity then
      over = max(over, counter.used + cost - capacity)
      retry = wait_for(counter, quota, counter.used + cost - capacity)
    end
    local used = counter.used
    if used > 0 and capacity > 0 then
      more = wait_for(counter, quota, used > capacity and used - capacity + 1 or 1)
      reset = wait_for(counter, quota, used)
    end
    replies = replies + 1
    reply[replies] = pack('>ddddddd', used, retry, more, reset, counter.generation, counter.mark or 0, counter.drained or 0)
  end
  local event = charge and 1 or 0
  if charge and band(flags, PROVISIONAL) ~= 0 then
    local guard = guard_at(guard_key)
    guard.pending, guard.pending_until, guard.dirty = min(guard.pending + cost, MOST_PENDING), now + PENDING_MICROS, true
  elseif ban > 0 and over > 0 and not never and ban_left(guard_key) == 0 and over > guard_at(guard_key).pending then
    local guard = guard_at(guard_key)
    guard.banned_until, guard.dirty, event = now + ban, true, 2
  end
  reply[heading] = pack('>dB', ban_left(guard_key), event)
end

local fitting = {}
local function decide(claims, admitted)
  local from = at
  for claim = 1, claims do
    local flags
    fitting[claim], flags, from = check(from)
    admitted = admitted and (fitting[claim] or band(flags, SHADOW) ~= 0)
  end
  for claim = 1, claims do
    conclude(admitted and fitting[claim])
  end
end

local function erase(key)
  values[key], counters[key], guards[key], erased[key] = false, nil, nil, true
end

-- Settles, bans or resets the claim at `at`.
local function amend(kind)
  local guard_key, flags, cost, ban, count
  guard_key, flags, cost, ban, count, at = unpack_at('>HBddH', request, at)
  if kind == RESET then
    erase(guard_key)
  elseif kind == BAN then
    local guard = guard_at(guard_key)
    guard.banned_until, guard.dirty = ban > 0 and now + ban or 0, true
  elseif band(flags, CLOSE) ~= 0 then
    local guard = guard_at(guard_key)
    guard.pending, guard.dirty = max(0, guard.pending - cost), true
  end
  for _ = 1, count do
    local key, index, generation, mark, drained
    key, index, at = unpack_at('>HH', request, at)
    if kind == RESET then
      erase(key)
    else
      generation, mark, drained, at = unpack_at('>ddd', request, at)
      local quota = quotas[index]
      local counter = counter_at(key, quota)
      if band(flags, REFUND) ~= 0 and counter.used > 0 and counter.generation == generation then
        counter.used = counter.used - quota.algorithm.remove(counter, quota, cost, mark, drained)
        counter.quota, counter.dirty = quota, true
      end
    end
  end
end

while at <= #request do
  local kind, claims
  kind, claims, at = unpack_at('>BH', request, at)
  if kind == SPEND or kind == LOOK then
    decide(claims, kind == SPEND)
  else
    amend(kind)
  end
end

-- Deletions come last: a full Redis refuses only a script's first write, and never refuses a deletion.
local function write(key, value, expires)
  erased[key] = expires <= now or nil
  if expires > now then
    redis.call('SET', KEYS[key], value, 'PXAT', string.format('%.0f', expires / 1000 + 1))
  end
end
for key, counter in pairs(counters) do
  if counter.dirty then
    local algorithm = counter.quota.algorithm
    write(key, algorithm.save(counter), counter.used > 0 and now + algorithm.wait_for(counter, counter.quota, counter.used) or 0)
  end
end
for key, guard in pairs(guards) do
  if guard.dirty then write(key, save_guard(guard)) end
end
for key in pairs(erased) do
  redis.call('DEL', KEYS[key])
end

return table.concat(reply)
