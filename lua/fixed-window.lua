-- A count that returns all at once, when its window ends: a period after the first charge, or for a calendar rate on
-- the next boundary. The twin of FixedWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:fw:<period>, or :cal:<period>
-- Value: 0xF6, generation (5 bytes), used (5), when the window ends (7). Big-endian; microseconds.
-- Steps: those of every algorithm, listed in decide.lua.

local function fixed_window(value, rate, cost)
  local tag, generation, used, ends
  if value and #value == 18 then tag, generation, used, ends = unpack_at('>BI5I5I7', value) end
  if tag ~= 0xF6 or used == 0 or ends <= now then
    if cost == 0 then return '', 0, 0 end
    last_generation = last_generation + 1
    generation, used, ends = last_generation, 0, rate.calendar_end or now + rate.period
  end
  return pack('>BI5I5I7', 0xF6, generation, used + cost, ends), used + cost, ends - now
end

if has_changes == 1 then
  -- A node whose clock is behind may hand in a charge of the calendar window before, which has ended.
  add_earlier[fixed_window] = function(value, rate, cost, lifetime)
    if rate.calendar_end and rate.calendar_end - (now + lifetime) > rate.period / 2 then return value end
    return (fixed_window(value, { calendar_end = rate.calendar_end, period = lifetime }, cost))
  end

  remove[fixed_window] = function(value, _, cost)
    local generation, used, ends = unpack_at('>I5I5I7', value, 2)
    return pack('>BI5I5I7', 0xF6, generation, math.max(0, used - cost), ends)
  end
end
