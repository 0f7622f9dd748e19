-- A log of charges, oldest first. The twin of SlidingWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:sw:<period>
-- Value: 0xF5, generation (5 bytes), used (5), then entries of time (7) and count (5). Big-endian; microseconds.
-- Steps: those of every algorithm, listed in decide.lua. A counter's mark is the time of its newest entry.

local sliding_window = {}

function sliding_window.advance(value, rate)
  local generation, used, lapsed, newest, log = 0, 0, 0, 0, ''
  if value and #value >= 23 and #value % 12 == 11 then
    local tag, time, count, at
    tag, generation, used, time, count, at = unpack_at('>BI5I5I7I5', value)
    if tag ~= 0xF5 then generation, time, count, at = 0, 0, 0, #value + 1 end
    while time and time + rate.period <= now do
      lapsed, time = lapsed + count, nil
      if at < #value then time, count, at = unpack_at('>I7I5', value, at) end
    end
    if time then
      used, log = used - lapsed, sub(value, at - 12)
      newest = at > #value and time or unpack_at('>I7', value, #value - 11)
    else
      used = 0
    end
  end
  return { rate = rate, generation = generation, used = used, mark = newest, log = log, lapsed = lapsed }
end

function sliding_window.wait_for(counter, permits)
  local time, count, at = counter.mark, 0, 1
  if permits < counter.used then
    repeat
      time, count, at = unpack_at('>I7I5', counter.log, at)
      permits = permits - count
    until permits <= 0 or at > #counter.log
  end
  return time + counter.rate.period - now
end

-- Above 100 permits, charges in the same hundredth of the period share an entry.
function sliding_window.add(counter, cost)
  local rate, log, count = counter.rate, counter.log, cost
  local time = now > counter.mark and now or counter.mark
  if counter.used == 0 then
    counter.generation, log = new_generation(), ''
  elseif time - fmod(time, rate.permits > 100 and rate.period / 100 or 1) <= counter.mark then
    if #log == 12 then
      count, log = cost + counter.used, ''
    else
      count, log = cost + unpack_at('>I5', log, #log - 4), sub(log, 1, -13)
    end
  end
  counter.used, counter.mark, counter.log = counter.used + cost, time, pack('>c0I7I5', log, time, count)
end

-- The charge goes in at its own time, so that it returns when it would have. A long log takes it into the next entry.
function sliding_window.add_earlier(counter, cost, lifetime)
  local log, time, at = counter.log, now + lifetime - counter.rate.period, 1
  if counter.used == 0 then counter.generation, log = new_generation(), '' end
  while at < #log and unpack_at('>I7', log, at) < time do at = at + 12 end
  if at < #log and #log >= 200 * 12 then
    local later, count = unpack_at('>I7I5', log, at)
    log = log:sub(1, at - 1) .. pack('>I7I5', later, count + cost) .. log:sub(at + 12)
  else
    log = log:sub(1, at - 1) .. pack('>I7I5', time, cost) .. log:sub(at)
  end
  counter.used, counter.log, counter.mark = counter.used + cost, log, (unpack_at('>I7', log, #log - 11))
end

-- The charge is in the first entry that is not older than its receipt.
function sliding_window.remove(counter, cost, receipt)
  if receipt.mark + counter.rate.period <= max(now, counter.mark) then return end
  local log = counter.log
  for at = 1, #log, 12 do
    local time, count = unpack_at('>I7I5', log, at)
    if time >= receipt.mark then
      log = log:sub(1, at - 1) .. (count > cost and pack('>I7I5', time, count - cost) or '') .. log:sub(at + 12)
      counter.used, counter.log = counter.used - min(cost, count), log
      counter.mark = log == '' and 0 or unpack_at('>I7', log, #log - 11)
      return
    end
  end
end

function sliding_window.value(counter)
  return pack('>BI5I5c0', 0xF5, counter.generation, counter.used, counter.log)
end

return sliding_window
