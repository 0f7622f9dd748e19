-- Whole tokens in use, and credit towards the next one's return. The twin of TokenBucket.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:tb:<period>
-- Value: 0xF7, generation (5 bytes), used (5), credit (6), stamp (7), tokens charged (7) and drained (7) in this
-- generation. Big-endian; microseconds.
-- Steps: those of every algorithm, listed in decide.lua. A counter's mark is the tokens charged.

local token_bucket = {}

function token_bucket.advance(value, rate)
  local generation, used, credit, stamp, charged, drained = 0, 0, 0, 0, 0, 0
  if value and #value == 38 and value:byte() == 0xF7 then
    generation, used, credit, stamp, charged, drained = unpack_at('>I5I5I6I7I7I7', value, 2)
    if now > stamp then
      local tokens
      tokens, credit = divide(now - stamp, rate.permits, credit, rate.period)
      used, drained, stamp = max(0, used - tokens), drained + tokens, now
    end
  end
  return { rate = rate, generation = generation, used = used, credit = credit, stamp = stamp, mark = charged,
    drained = drained }
end

-- Round up, or a punctual client is refused twice.
function token_bucket.wait_for(counter, permits)
  local rate = counter.rate
  return counter.stamp - now
    + divide(permits - 1, rate.period, rate.period - counter.credit + rate.permits - 1, rate.permits)
end

-- The running totals start again before they could lose a digit.
function token_bucket.add(counter, cost)
  if counter.used == 0 then counter.credit, counter.stamp = 0, now end
  if counter.used == 0 or counter.mark > 2 ^ 52 then
    counter.generation, counter.mark, counter.drained = new_generation(), 0, 0
  end
  counter.used, counter.mark = counter.used + cost, counter.mark + cost
end

-- The node has already left out the tokens that time has returned.
token_bucket.add_earlier = token_bucket.add

-- TokenBucket.java says why these two amounts are safe to give back.
function token_bucket.remove(counter, cost, receipt)
  local undrained = cost - (counter.drained - receipt.drained)
  local not_of_later_charges = counter.used - (counter.mark - receipt.mark)
  local removed = max(0, min(cost, counter.used, max(undrained, not_of_later_charges)))
  if removed > 0 and removed >= not_of_later_charges then counter.credit = 0 end
  if receipt.mark == counter.mark then counter.mark = counter.mark - cost end
  counter.used = counter.used - removed
end

function token_bucket.value(counter)
  return pack('>BI5I5I6I7I7I7', 0xF7, counter.generation, counter.used, counter.credit, counter.stamp, counter.mark,
    counter.drained)
end

return token_bucket
