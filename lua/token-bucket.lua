-- Whole tokens in use, and credit towards the next one's return. The twin of TokenBucket.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:tb:<period>
-- Value: 0xF7, generation (5 bytes), used (5), credit (6), stamp (7), tokens charged (7) and drained (7) in this
-- generation. Big-endian; microseconds.
-- Arguments and reply: those of decide.lua, which calls these steps. `mark` is the tokens charged.

local function token_bucket()
  local LARGEST_TOTAL = 2 ^ 52

  local function load(value)
    local generation, used, credit, stamp, mark, drained = 0, 0, 0, 0, 0, 0
    if value and #value == 38 and value:byte() == 0xF7 then
      generation, used, credit, stamp, mark, drained = unpack_at('>I5I5I6I7I7I7', value, 2)
    end
    return { generation = generation, used = used, credit = credit, stamp = stamp, mark = mark, drained = drained,
      quota = false, dirty = false }
  end

  local function advance(counter, quota)
    if counter.used == 0 or now <= counter.stamp then return end
    local tokens, credit = divide(now - counter.stamp, quota.permits, counter.credit, quota.period)
    if tokens >= counter.used then
      counter.used = 0
      return
    end
    counter.credit, counter.stamp = credit, now
    counter.used, counter.drained = counter.used - tokens, counter.drained + tokens
  end

  local function wait_for(counter, quota, permits)
    -- Round up, or a punctual client is refused twice.
    local owed = quota.period - counter.credit + quota.permits - 1
    return counter.stamp - now + (divide(permits - 1, quota.period, owed, quota.permits))
  end

  local function add(counter, _, cost)
    if counter.used == 0 then
      counter.credit, counter.stamp = 0, now
    end
    if counter.used == 0 or counter.mark > LARGEST_TOTAL then
      counter.generation, counter.mark, counter.drained = counter.generation + 1, 0, 0
    end
    counter.mark = counter.mark + cost
  end

  -- Time may have returned the grant's tokens already, and later grants' tokens are not its to give back.
  local function remove(counter, _, cost, mark, drained_then)
    local as_old = counter.used - (counter.mark - mark)
    local removed = min(cost, counter.used, max(cost - (counter.drained - drained_then), as_old))
    if mark == counter.mark then counter.mark = mark - cost end
    if removed <= 0 then return 0 end
    if removed >= as_old then counter.credit = 0 end
    return removed
  end

  local function save(counter)
    return pack('>BI5I5I6I7I7I7', 0xF7, counter.generation, counter.used, counter.credit, counter.stamp, counter.mark,
      counter.drained)
  end

  return { load = load, advance = advance, wait_for = wait_for, add = add, remove = remove, save = save }
end
