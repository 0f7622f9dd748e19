-- A count that returns all at once, when its window ends: a period after the first charge, or for a calendar rate on
-- the next boundary. The twin of FixedWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:fw:<period>, or :cal:<period>
-- Value: 0xF6, generation (5 bytes), used (5), when the window ends (7). Big-endian; microseconds.
-- Steps: those of every algorithm, listed in decide.lua.

local fixed_window = {}

function fixed_window.advance(value, rate)
  local generation, used, ends = 0, 0, 0
  if value and #value == 18 and value:byte() == 0xF6 then
    generation, used, ends = unpack_at('>I5I5I7', value, 2)
  end
  return { rate = rate, generation = generation, used = now < ends and used or 0, ends = ends }
end

function fixed_window.wait_for(counter)
  return counter.ends - now
end

function fixed_window.add(counter, cost)
  if counter.used == 0 then
    counter.generation, counter.ends = new_generation(), counter.rate.calendar_end or now + counter.rate.period
  end
  counter.used = counter.used + cost
end

-- A node whose clock is behind may hand in a charge of the calendar window before, which has ended.
function fixed_window.add_earlier(counter, cost, lifetime)
  local rate, opens = counter.rate, counter.used == 0
  if rate.calendar_end and rate.calendar_end - (now + lifetime) > rate.period / 2 then return end
  fixed_window.add(counter, cost)
  if opens then counter.ends = rate.calendar_end or now + lifetime end
end

function fixed_window.remove(counter, cost)
  counter.used = max(0, counter.used - cost)
end

function fixed_window.value(counter)
  return pack('>BI5I5I7', 0xF6, counter.generation, counter.used, counter.ends)
end

return fixed_window
