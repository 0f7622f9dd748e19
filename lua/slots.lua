-- The calls of one caller that are in progress, each under its holder's number and until its lease ends. The twin of
-- Slots.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:slots
-- Value: 0xF9, then entries of lease's end (7 bytes) and holder (7), the soonest to end first. Big-endian;
-- microseconds.

local slots = {}

-- The entries in a stored value, without those whose lease has ended.
function slots.read(value)
  if not (value and #value % 14 == 1 and value:byte() == 0xF9) then return '' end
  local at = 2
  while at < #value and unpack_at('>I7', value, at) <= now do at = at + 14 end
  return value:sub(at)
end

function slots.write(key, entries)
  put(key, '\249' .. entries, entries == '' and 0 or unpack_at('>I7', entries, #entries - 13) - now)
end

-- New leases nearly always end last, so their place is sought from the back.
function slots.take(entries, holders, count, lease)
  local ends, at, taken = now + lease, #entries, {}
  while at > 0 and unpack_at('>I7', entries, at - 13) > ends do at = at - 14 end
  for index = 1, count do taken[index] = pack('>I7I7', ends, holders[index]) end
  return entries:sub(1, at) .. table.concat(taken) .. entries:sub(at + 1)
end

function slots.release(entries, holder)
  local wanted, at = pack('>I7', holder), 0
  repeat at = entries:find(wanted, at + 1, true) until not at or at % 14 == 8
  return at and entries:sub(1, at - 8) .. entries:sub(at + 7) or entries
end

-- `leases` has a length for each holder. One that is missing is added whatever the limit, because its call is running:
-- it was admitted during an outage, or Redis has lost it.
function slots.renew(entries, leases)
  local all = {}
  for at = 1, #entries, 14 do
    local ends, holder = unpack_at('>I7I7', entries, at)
    if not leases[holder] then all[#all + 1] = { ends, holder } end
  end
  for holder, lease in pairs(leases) do all[#all + 1] = { now + lease, holder } end
  table.sort(all, function(one, other) return one[1] < other[1] end)
  for index = 1, #all do all[index] = pack('>I7I7', all[index][1], all[index][2]) end
  return table.concat(all)
end

return slots
