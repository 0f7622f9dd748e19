-- The calls of one caller that are in progress, each under its holder's number and until its lease ends. The twin of
-- Slots.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:slots
-- Value: 0xF9, then entries of lease's end (7 bytes) and holder (7), the soonest to end first. Big-endian;
-- microseconds.

local slots = has_slots == 1 and {}

if slots then
  -- The holder of each of an operation's calls is among its figures.
  local function holder(index)
    return sub(input, figure_at + 7 * (index - 1), figure_at + 7 * index - 1)
  end

  -- New leases nearly always end last, so their place is sought from the back.
  local function take(entries, count, lease)
    local ends, before, taken = now + lease, #entries, {}
    while before > 0 and unpack_at('>I7', entries, before - 13) > ends do before = before - 14 end
    for index = 1, count do taken[index] = pack('>I7c0', ends, holder(index)) end
    return sub(entries, 1, before) .. table.concat(taken) .. sub(entries, before + 1)
  end

  -- Finding a holder is quick, but each removal copies all entries. So many are removed in one pass.
  function slots.release(entries, count)
    if count > 16 then
      local gone = {}
      for index = 1, count do gone[holder(index)] = '' end
      return (entries:gsub('.......(.......)', gone))
    end
    for index = 1, count do
      local found = 0
      repeat found = entries:find(holder(index), found + 1, true) until not found or found % 14 == 8
      if found then entries = sub(entries, 1, found - 8) .. sub(entries, found + 7) end
    end
    return entries
  end

  -- Takes a slot for each of `times` calls if there is room, or makes a change. Returns how many were free before, and
  -- how many are now in use.
  function slots.visit(key, times, change)
    local limit, lease
    limit, lease, at = unpack_at('>dd', input, at)
    local value, entries, first = values[key], '', 2
    if value and #value % 14 == 1 and value:byte() == 0xF9 then
      while first < #value and unpack_at('>I7', value, first) <= now do first = first + 14 end
      entries = sub(value, first)
    end
    local free = limit - #entries / 14
    if change or times > 0 and times <= free then
      entries = change and change.slots(entries) or take(entries, times, lease)
      put(key, '\249' .. entries, entries == '' and 0 or unpack_at('>I7', entries, #entries - 13) - now)
    end
    return free, #entries / 14
  end

  -- `leases` has a length for each holder. One that is missing is added whatever the limit, because its call is running:
  -- it was admitted during an outage, or Redis has lost it.
  function slots.renew(entries, leases)
    local holders_by_end, ends = {}, {}
    local function add(number, lease_end)
      if not holders_by_end[lease_end] then holders_by_end[lease_end], ends[#ends + 1] = {}, lease_end end
      table.insert(holders_by_end[lease_end], pack('>I7I7', lease_end, number))
    end
    for entry_at = 1, #entries, 14 do
      local lease_end, number = unpack_at('>I7I7', entries, entry_at)
      if not leases[number] then add(number, lease_end) end
    end
    for number, lease in pairs(leases) do add(number, now + lease) end
    table.sort(ends)
    for index = 1, #ends do ends[index] = table.concat(holders_by_end[ends[index]]) end
    return table.concat(ends)
  end
end
