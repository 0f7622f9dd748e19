-- Whole tokens in use, and credit towards the next one's return. The twin of TokenBucket.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:tb:<period>
-- Value: 0xF7, generation (5 bytes), used (5), credit (6), stamp (7), tokens charged (7) and drained (7) in this
-- generation. Big-endian; microseconds.
-- Steps: those of every algorithm, listed in decide.lua. A receipt's mark is the tokens charged up to it.

local function token_bucket(value, rate, cost)
  local permits, period = rate.permits, rate.period
  local tag, generation, used, credit, stamp, charged, drained
  if value and #value == 38 then
    tag, generation, used, credit, stamp, charged, drained = unpack_at('>BI5I5I6I7I7I7', value)
    if now > stamp then
      local tokens
      tokens, credit = divide(now - stamp, permits, credit, period)
      used, drained, stamp = used - tokens, drained + tokens, now
    end
  end
  if tag ~= 0xF7 or used <= 0 then
    if cost == 0 then return '', 0, 0 end
    used, credit, stamp = 0, 0, now
  end
  -- The running totals start again before they could lose a digit.
  if used == 0 or cost > 0 and charged > 2 ^ 52 then
    last_generation = last_generation + 1
    generation, charged, drained = last_generation, 0, 0
  end
  used = used + cost
  return pack('>BI5I5I6I7I7I7', 0xF7, generation, used, credit, stamp, charged + cost, drained), used,
    permits > 0 and stamp - now + divide(used - 1, period, period - credit + permits - 1, permits) or period
end

if has_changes == 1 then
  -- The node has already left out the tokens that time has returned.
  add_earlier[token_bucket] = token_bucket

  -- TokenBucket.java says why these two amounts are safe to give back.
  remove[token_bucket] = function(value, _, cost, mark, drained_then)
    local generation, used, credit, stamp, charged, drained = unpack_at('>I5I5I6I7I7I7', value, 2)
    local undrained, not_of_later_charges = cost - (drained - drained_then), used - (charged - mark)
    local removed = math.max(0, math.min(cost, used, math.max(undrained, not_of_later_charges)))
    if removed > 0 and removed >= not_of_later_charges then credit = 0 end
    if mark == charged then charged = charged - cost end
    return pack('>BI5I5I6I7I7I7', 0xF7, generation, used - removed, credit, stamp, charged, drained)
  end
end
