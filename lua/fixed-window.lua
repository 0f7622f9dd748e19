-- A count that returns all at once, when the window that its first grant opened ends. The twin of FixedWindow.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:fw:<period>
-- Value: 0xF6, generation (5 bytes), used (5), when the window ends (7). Big-endian; microseconds.
-- Arguments and reply: those of every algorithm, listed in decide.lua.

local function fixed_window(value, quota, cost, new_generation, receipt)
  local generation, used, ends = 0, 0, 0

  -- Advance.
  if value and #value == 18 and value:byte() == 0xF6 then
    generation, used, ends = unpack_at('>I5I5I7', value, 2)
    if now >= ends then used = 0 end
  end

  local fits = used + cost <= quota.capacity
  if receipt then
    -- Remove.
    if used == 0 or receipt.generation ~= generation then return end
    used = math.max(0, used - cost)
  elseif new_generation and fits then
    -- Add.
    if used == 0 then generation, ends = new_generation, quota.end_of_window or now + quota.period end
    used = used + cost
  end
  local changed = (receipt or (new_generation and fits)) and pack('>BI5I5I7', 0xF6, generation, used, ends)

  -- Wait for.
  local wait = used > 0 and ends - now or 0
  return changed, wait, used, (fits or cost == 0) and 0 or wait, wait, generation, 0, 0
end
