-- A log of grants, oldest first. The twin of SlidingWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:sw:<period>
-- Value: 0xF5, generation (5 bytes), used (5), then entries of time (7) and count (5). Big-endian; microseconds.
-- Arguments and reply: those of decide.lua, which calls these steps.
--
-- While loaded, the newest entry is `mark` and `count`, and the others are `log` from `head` on. So a grant that
-- shares the newest entry copies nothing.

local function sliding_window()
  local SLOTS, ENTRY = 100, '>I7I5'

  local function load(value)
    if value and #value >= 23 and #value % 12 == 11 and value:byte() == 0xF5 then
      local generation, used = unpack_at('>I5I5', value, 2)
      local mark, count = unpack_at(ENTRY, value, #value - 11)
      return { generation = generation, used = used, mark = mark, count = count, log = value:sub(12, -13), head = 1,
        quota = false, dirty = false }
    end
    return { generation = 0, used = 0, mark = 0, count = 0, log = '', head = 1, quota = false, dirty = false }
  end

  local function advance(counter, quota)
    local lapsed = now - quota.period
    if counter.mark <= lapsed then
      counter.used = 0
      return
    end
    while counter.head < #counter.log do
      local time, count, following = unpack_at(ENTRY, counter.log, counter.head)
      if time > lapsed then return end
      counter.used, counter.head = counter.used - count, following
    end
  end

  local function wait_for(counter, quota, permits)
    if permits <= counter.used - counter.count then
      local at = counter.head
      while at < #counter.log do
        local time, count, following = unpack_at(ENTRY, counter.log, at)
        if count >= permits then return time + quota.period - now end
        permits, at = permits - count, following
      end
    end
    return counter.mark + quota.period - now
  end

  local function add(counter, quota, cost)
    if counter.used == 0 then
      counter.log, counter.head, counter.mark, counter.count = '', 1, now, cost
      return
    end
    local newest = counter.mark
    local time = max(now, newest)
    local slot = quota.permits > SLOTS and quota.period / SLOTS or 1
    if time - fmod(time, slot) <= newest then
      counter.count = counter.count + cost
    else
      counter.log, counter.count = counter.log .. pack(ENTRY, newest, counter.count), cost
    end
    counter.mark = time
  end

  local function remove(counter, quota, cost, mark)
    if mark + quota.period <= max(now, counter.mark) then return 0 end
    local log = counter.log:sub(counter.head) .. pack(ENTRY, counter.mark, counter.count)
    for at = 1, #log, 12 do
      local time, count = unpack_at(ENTRY, log, at)
      if time >= mark then
        local removed = min(cost, count)
        log = log:sub(1, at - 1) .. (count > removed and pack(ENTRY, time, count - removed) or '') .. log:sub(at + 12)
        if log ~= '' then counter.mark, counter.count = unpack_at(ENTRY, log, #log - 11) end
        counter.log, counter.head = log:sub(1, -13), 1
        return removed
      end
    end
    return 0
  end

  local function save(counter)
    local log = counter.head == 1 and counter.log or counter.log:sub(counter.head)
    return pack('>BI5I5c0I7I5', 0xF5, counter.generation, counter.used, log, counter.mark, counter.count)
  end

  return { load = load, advance = advance, wait_for = wait_for, add = add, remove = remove, save = save }
end
