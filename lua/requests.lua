-- Reads a batch's rates, and goes through one request. The head of decide.lua describes the bytes.
-- Keys, arguments, reply: those of decide.lua.

local rates = { nil }
for index = 1, rate_count do
  local BUCKET, CALENDAR = 3, 4
  local kind, permits, capacity, period
  kind, permits, capacity, period, at = unpack_at('>Bddd', input, at)
  local add = kind == 1 and sliding_window or kind == BUCKET and token_bucket or fixed_window
  rates[index] = { add = add, permits = permits, capacity = capacity, period = period }
  if kind == CALENDAR then
    -- Lua knows no time zones, so Java offers a moment and the two calendar boundaries after it.
    local from, boundary, next_boundary
    from, boundary, next_boundary, at = unpack_at('>ddd', input, at)
    if now < from or now >= next_boundary then return reply[1] end
    rates[index].calendar_end = now < boundary and boundary or next_boundary
  end
end

-- Charges the next request for `times` calls, whether or not they fit, or makes a change to it, or with neither only
-- looks. Adds its state to the reply. Returns how many of the calls fit, and how many slots were free. If that is too
-- few, whoever called this undoes it.
local function visit(times, change, may_ban)
  local request_at, written_before, replied_before = at, written, replied
  local ban_key, open_key, slots_key, is_shadow, cost, needed, ban, counters, percent_count, next_at =
    unpack_at('>HHHBdddHB', input, at)
  local percents = percent_count > 0 and sub(input, next_at, next_at + percent_count - 1)
  local charge, fits, free_slots, missing, usage_lifetime = cost * times, times, 2 ^ 53, 0, 0
  at, replied = next_at + percent_count, replied + 1

  for _ = 1, counters do
    local key, rate, notice_key
    key, rate, notice_key, at = unpack_at('>HHH', input, at)
    rate = rates[rate]
    local value, used, lifetime = rate.add(values[key], rate, charge)
    local changed = change and change.counter and change.counter(value, used, rate, notice_key)
    if changed then value, used, lifetime = rate.add(changed, rate, 0) end
    if changed or charge > 0 then put(key, value, lifetime) end
    if lifetime > usage_lifetime then usage_lifetime = lifetime end

    local capacity = rate.capacity
    local free = capacity - used + charge
    if cost > capacity or capacity == 0 then
      fits, may_ban = 0, false
    elseif needed > 0 and needed > free then
      fits, missing = 0, math.max(missing, needed - free)
    elseif cost > 0 and cost * fits > free then
      fits = floor(free / cost)
    end

    -- Of a long log, an admitted call needs to know only the first entry and the last.
    if times > 0 and #value > 38 and used <= capacity then value = sub(value, 1, 23) .. sub(value, -12) end
    replied = replied + 1
    reply[replied] = pack('>Hc0', #value, value)
    if notice_key > 0 then reply[replied] = reply[replied] .. notice(notice_key, percents, used, capacity, lifetime) end
  end

  local state = times > 0 and '\1\0' or '\0\0'
  if values[ban_key] or open_key > 0 or change or may_ban and ban > 0 then
    local is_banned, ban_state =
      visit_ban_state(ban_key, open_key, charge, change, may_ban and ban or 0, missing, usage_lifetime)
    fits, state = is_banned and 0 or fits, sub(state, 1, 1) .. ban_state
  end
  if slots_key > 0 then
    local in_use
    free_slots, in_use = slots.visit(slots_key, times, change)
    fits, state = math.max(0, math.min(fits, free_slots)), state .. pack('>d', in_use)
  end
  reply[replied_before + 1] = state
  if is_shadow == 0 then return fits, free_slots end

  -- A shadow request refuses nothing, and is charged only if it fits.
  if fits < times then
    at, written, replied = request_at, written_before, replied_before
    visit(0)
  end
  return times, 2 ^ 53
end
