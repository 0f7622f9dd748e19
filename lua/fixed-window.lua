-- A count that returns all at once, when the window that its first grant opened ends. The twin of FixedWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:fw:<period>
-- Value: 0xF6, generation (5 bytes), used (5), when the window ends (7). Big-endian; microseconds.
-- Arguments and reply: those of decide.lua, which calls these steps.

local function fixed_window(end_of_window)
  local function load(value)
    local generation, used, ends = 0, 0, 0
    if value and #value == 18 and value:byte() == 0xF6 then
      generation, used, ends = unpack_at('>I5I5I7', value, 2)
    end
    return { generation = generation, used = used, ends = ends, quota = false, dirty = false }
  end

  local function advance(counter)
    if now >= counter.ends then counter.used = 0 end
  end

  local function wait_for(counter)
    return counter.ends - now
  end

  local function add(counter, quota)
    if counter.used == 0 then
      counter.ends = end_of_window and end_of_window(quota) or now + quota.period
    end
  end

  local function remove(counter, _, cost)
    return min(cost, counter.used)
  end

  local function save(counter)
    return pack('>BI5I5I7', 0xF6, counter.generation, counter.used, counter.ends)
  end

  return { load = load, advance = advance, wait_for = wait_for, add = add, remove = remove, save = save }
end
