-- Whole tokens in use, and credit towards the next one's return. The twin of TokenBucket.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:tb:<period>
-- Value: 0xF7, generation (5 bytes), used (5), credit (6), stamp (7), tokens charged (7) and drained (7) in this
-- generation. Big-endian; microseconds.
-- Arguments and reply: those of every algorithm, listed in decide.lua. A receipt's mark is the tokens charged.

local function token_bucket(value, quota, cost, new_generation, receipt)
  local period, permits, capacity = quota.period, quota.permits, quota.capacity
  local generation, used, credit, stamp, charged, drained, changed = 0, 0, 0, 0, 0, 0, false

  -- Advance.
  if value and #value == 38 and value:byte() == 0xF7 then
    generation, used, credit, stamp, charged, drained = unpack_at('>I5I5I6I7I7I7', value, 2)
    if now > stamp then
      local tokens
      tokens, credit = divide(now - stamp, permits, credit, period)
      used, drained, stamp = tokens < used and used - tokens or 0, drained + tokens, now
    end
  end

  if receipt then
    -- Remove. Time may have returned the grant's tokens already, and later grants' tokens are not its to give back.
    if used == 0 or receipt.generation ~= generation then return end
    local as_old = used - (charged - receipt.mark)
    local removed = math.max(0, math.min(cost, used, math.max(cost - (drained - receipt.drained), as_old)))
    if receipt.mark == charged then charged = charged - cost end
    if removed > 0 and removed >= as_old then credit = 0 end
    used, changed = used - removed, true
  elseif new_generation and used + cost <= capacity then
    -- Add. The running totals start again before they could lose a digit.
    if used == 0 then credit, stamp = 0, now end
    if used == 0 or charged > 2 ^ 52 then generation, charged, drained = new_generation, 0, 0 end
    used, charged, cost, changed = used + cost, charged + cost, 0, true
  end
  changed = changed and pack('>BI5I5I6I7I7I7', 0xF7, generation, used, credit, stamp, charged, drained)

  -- Wait for. Round up, or a punctual client is refused twice.
  if used == 0 or permits == 0 then return changed, 0, used, 0, 0, 0, 0, 0 end
  local ahead, first, over = stamp - now, period - credit + permits - 1, used + cost - capacity
  local retry = cost > 0 and over > 0 and ahead + divide(over - 1, period, first, permits) or 0
  local more = ahead + divide(used > capacity and used - capacity or 0, period, first, permits)
  return changed, ahead + divide(used - 1, period, first, permits), used, retry, more, generation, charged, drained
end
