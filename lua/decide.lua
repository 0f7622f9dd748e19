-- Runs a batch of operations, each all or nothing. Reads every key first and writes last, so that a batch which
-- is late, or meets a full or read-only Redis, writes nothing. Redis makes each function and table anew for every
-- call, which costs more than the arithmetic, so there are few of them.
--
-- Keys: every counter and guard that the batch touches, each once.
-- Argument: one string, big-endian, written by Batch.java. d is a double, H two bytes and B one.
--   header     d deadline, d seed for generations, H quotas
--   quota      B algorithm, d permits, d capacity, d period; for a calendar also d from, d boundary, d next boundary
--   operation  B kind (1 spend, 2 look, 3 settle, 4 ban, 5 reset), H claims; operations follow on to the end
--   claim      H guard's key, B flags, d cost, d ban, H counters
--              flags: 1 provisional, 2 shadow; to settle: 1 close, 2 refund
--   counter    H key, H quota; to settle also its receipt: d generation, d mark, d drained
-- Reply: one string that begins with d now. If the batch was late, or its calendar was, that is all. Otherwise
-- B 1 follows, and then for each claim of a spend or a look:
--   for each counter d used, d retry, d more, d reset, d generation, d mark, d drained
--   d ban left, B 1 if charged or 2 if the ban began
--
-- An algorithm is a function of (stored value, quota, cost, new generation, receipt). With a receipt it refunds; with
-- a new generation, to use if the counter is empty, it charges if the cost fits; with neither it looks. It returns
-- the new value if there is one, then reset, used, retry, more, generation, mark and drained. Waits are microseconds.

local request = ARGV[1]
local deadline, seed, quota_count, at = unpack_at('>ddH', request)
if now > deadline then return pack('>d', now) end

local quotas = { false }
for index = 1, quota_count do
  local kind, permits, capacity, period
  kind, permits, capacity, period, at = unpack_at('>Bddd', request, at)
  quotas[index] = { algorithm = kind == 1 and sliding_window or kind == 3 and token_bucket or fixed_window,
    permits = permits, capacity = capacity, period = period }
  if kind == 4 then
    quotas[index].end_of_window = end_of_calendar_window(unpack_at('>ddd', request, at))
    if not quotas[index].end_of_window then return pack('>d', now) end
    at = at + 24
  end
end

-- MGET takes a key of another type for a missing one, and SET replaces it: such a key heals and harms nobody.
local values = redis.call('MGET', unpack(KEYS))
-- For each changed key, how long its value matters; 0 to delete it.
local lasts = { false, false }
local reply, replies = { pack('>dB', now, 1), false, false }, 1
-- An operation's changes, as key, value and how long it matters, until it is known that they all fit.
local staged = { false, false, false }

while at <= #request do
  local kind, claims
  kind, claims, at = unpack_at('>BH', request, at)
  local first_at, first_reply, admitted, spend, claim, changes = at, replies, kind == 1, kind == 1, 1, 0

  while claim <= claims do
    local claim_at, claim_reply, claim_changes = at, replies, changes
    local guard_key, flags, cost, ban, counters
    guard_key, flags, cost, ban, counters, at = unpack_at('>HBddH', request, at)
    local ban_left, pending, over, never = 0, 0, 0, false
    if values[guard_key] then ban_left, pending = guard(values[guard_key]) end
    local fits, charge = ban_left == 0, spend and ban_left == 0 and cost > 0

    for _ = 1, counters do
      local key, index
      key, index, at = unpack_at('>HH', request, at)
      local quota, value, reset = quotas[index], false, 0
      if kind <= 2 then
        local used, retry, more, generation, mark, drained
        seed = seed + 1
        value, reset, used, retry, more, generation, mark, drained = quota.algorithm(values[key], quota, cost, charge and seed)
        if not value then
          never = never or cost > quota.capacity or quota.capacity == 0
          if cost > 0 then over = math.max(over, used + cost - quota.capacity) end
          fits = fits and not never and over == 0
        end
        replies = replies + 1
        reply[replies] = pack('>ddddddd', used, retry, more, reset, generation, mark, drained)
      elseif kind == 3 then
        local receipt = {}
        receipt.generation, receipt.mark, receipt.drained, at = unpack_at('>ddd', request, at)
        if flags >= 2 then value, reset = quota.algorithm(values[key], quota, cost, false, receipt) end
      end
      if value or kind == 5 then
        staged[changes + 1], staged[changes + 2], staged[changes + 3], changes = key, value, reset, changes + 3
      end
    end

    if spend and not fits then
      -- Go again without charging: a shadow claim alone, an enforced one with its whole operation.
      if flags >= 2 then
        at, replies, changes, spend = claim_at, claim_reply, claim_changes, false
      else
        at, replies, changes, claim, admitted, spend = first_at, first_reply, 0, 1, false, false
      end
    else
      local bans = kind == 4 or (ban > 0 and ban_left == 0 and not never and over > pending)
      local opens = flags % 2 == 1 and (charge and cost or kind == 3 and -cost)
      if bans or opens or kind == 5 then
        local value, length = false, 0
        if kind ~= 5 then ban_left, pending, value, length = guard(values[guard_key], bans and ban, opens) end
        staged[changes + 1], staged[changes + 2], staged[changes + 3], changes = guard_key, value, length, changes + 3
      end
      if kind <= 2 then
        replies = replies + 1
        reply[replies] = charge and '\0\0\0\0\0\0\0\0\1' or pack('>dB', ban_left, bans and 2 or 0)
      end
      claim, spend = claim + 1, admitted
    end
  end

  for index = 1, changes, 3 do
    local key, length = staged[index], staged[index + 2]
    values[key], lasts[key] = length > 0 and staged[index + 1], length
  end
end

-- Deletions come last: a full Redis refuses only a script's first write, and never refuses a deletion.
local deletions = false
for key = 1, #KEYS do
  local length = lasts[key]
  if length and length > 0 then
    redis.call('SET', KEYS[key], values[key], 'PXAT', string.format('%d', (now + length) / 1000 + 1))
  end
  deletions = deletions or length == 0
end
for key = 1, deletions and #KEYS or 0 do
  if lasts[key] == 0 then redis.call('DEL', KEYS[key]) end
end

return table.concat(reply, '', 1, replies)
