-- A log of grants, oldest first. The twin of SlidingWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:sw:<period>
-- Value: 0xF5, generation (5 bytes), used (5), then entries of time (7) and count (5). Big-endian; microseconds.
-- Arguments and reply: those of every algorithm, listed in decide.lua. A receipt's mark is its grant's time.

-- The time of the entry, from `at` on, that brings the count up to `permits`.
local function time_of_permit(log, at, permits)
  local time, count
  repeat
    time, count, at = unpack_at('>I7I5', log, at)
    permits = permits - count
  until permits <= 0 or at > #log
  return time
end

local function sliding_window(value, quota, cost, new_generation, receipt)
  local period, capacity = quota.period, quota.capacity
  local generation, used, newest, count, head, changed = 0, 0, 0, 0, 12, nil

  -- Advance.
  if value and #value >= 23 and #value % 12 == 11 and value:byte() == 0xF5 then
    newest, count = unpack_at('>I7I5', value, #value - 11)
    if newest + period > now then
      local time, lapsed
      generation, used, time, lapsed = unpack_at('>I5I5I7I5', value, 2)
      while time + period <= now do
        used, head = used - lapsed, head + 12
        time, lapsed = unpack_at('>I7I5', value, head)
      end
    end
  end

  if receipt then
    -- Remove.
    if used == 0 or receipt.generation ~= generation or receipt.mark + period <= math.max(now, newest) then return end
    for at = head, #value, 12 do
      local time, held = unpack_at('>I7I5', value, at)
      if time >= receipt.mark then
        local removed = math.min(cost, held)
        local log = value:sub(head, at - 1) .. (held > removed and pack('>I7I5', time, held - removed) or '')
          .. value:sub(at + 12)
        local reset = log == '' and 0 or unpack_at('>I7', log, #log - 11) + period - now
        return pack('>BI5I5c0', 0xF5, generation, used - removed, log), reset
      end
    end
    return
  elseif new_generation and used + cost <= capacity then
    -- Add. Above 100 permits, grants in the same hundredth of the period share an entry.
    local time, older = now, ''
    if used == 0 then
      generation, count = new_generation, 0
    else
      if newest > now then time = newest end
      if time - fmod(time, quota.permits > 100 and period / 100 or 1) <= newest then
        older = head + 12 > #value and '' or value:sub(head, -13)
      else
        older, count = value:sub(head), 0
      end
    end
    used, count, newest, head, cost = used + cost, count + cost, time, 12, 0
    changed = pack('>BI5I5c0I7I5', 0xF5, generation, used, older, time, count)
    value = changed
  end

  -- Wait for.
  if used == 0 then return nil, 0, 0, 0, 0, 0, 0, 0 end
  local over, from = used + cost - capacity, period - now
  local retry = cost > 0 and over > 0 and time_of_permit(value, head, over) + from or 0
  local more = (head + 12 > #value and newest or time_of_permit(value, head, used > capacity and used - capacity + 1 or 1))
  return changed, newest + from, used, retry, more + from, generation, newest, 0
end
