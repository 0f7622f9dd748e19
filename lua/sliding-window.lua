-- A log of charges, oldest first. The twin of SlidingWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:sw:<period>
-- Value: 0xF5, generation (5 bytes), used (5), then entries of time (7) and count (5). Big-endian; microseconds.
-- Steps: those of every algorithm, listed in decide.lua. A receipt's mark is the time of its charge.

local function sliding_window(value, rate, cost)
  local period = rate.period
  if value and #value >= 23 and #value % 12 == 11 then
    local tag, generation, used, time, count, next_at = unpack_at('>BI5I5I7I5', value)
    local newest, newest_count = time, count
    if next_at < #value then newest, newest_count = unpack_at('>I7I5', value, #value - 11) end
    if tag == 0xF5 and newest + period > now then
      while time + period <= now do
        used = used - count
        time, count, next_at = unpack_at('>I7I5', value, next_at)
      end
      used, time = used + cost, cost > 0 and now > newest and now or newest
      -- Above 100 permits, charges in the same hundredth of the period share an entry.
      local shares = time - time % (rate.permits > 100 and period / 100 or 1) <= newest
      local log = sub(value, next_at - 12, shares and -13 or -1)
      return pack('>BI5I5c0I7I5', 0xF5, generation, used, log, time, shares and newest_count + cost or cost), used,
        time + period - now
    end
  end
  if cost == 0 then return '', 0, 0 end
  last_generation = last_generation + 1
  return pack('>BI5I5I7I5', 0xF5, last_generation, cost, now, cost), cost, period
end

if has_changes == 1 then
  -- The charge goes in at its own time, so that it returns when it would have. A long log takes it into the next entry.
  add_earlier[sliding_window] = function(value, rate, cost, lifetime)
    local generation, used = unpack_at('>I5I5', (sliding_window(value, rate, cost)), 2)
    local log, time, entry_at = sub(value, 12), now + lifetime - rate.period, 1
    while entry_at < #log and unpack_at('>I7', log, entry_at) < time do entry_at = entry_at + 12 end
    local count, rest_at = 0, entry_at
    if entry_at < #log and #log >= 200 * 12 then time, count, rest_at = unpack_at('>I7I5', log, entry_at) end
    return pack('>BI5I5c0I7I5c0', 0xF5, generation, used, sub(log, 1, entry_at - 1), time, count + cost,
      sub(log, rest_at))
  end

  -- The charge is in the first entry that is not older than its receipt.
  remove[sliding_window] = function(value, rate, cost, mark)
    if mark + rate.period <= math.max(now, (unpack_at('>I7', value, #value - 11))) then return value end
    local generation, used = unpack_at('>I5I5', value, 2)
    for entry_at = 12, #value, 12 do
      local time, count = unpack_at('>I7I5', value, entry_at)
      if time >= mark then
        return pack('>BI5I5', 0xF5, generation, used - math.min(cost, count)) .. sub(value, 12, entry_at - 1)
          .. (count > cost and pack('>I7I5', time, count - cost) or '') .. sub(value, entry_at + 12)
      end
    end
    return value
  end
end
