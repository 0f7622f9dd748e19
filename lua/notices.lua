-- The highest share of its limit that a caller has been told of in a window. The twin of Account.giveNotices.
-- Key: <namespace>:v1:{<policy>:<caller>}:fw:<period>:noticed, or :cal:<period>:noticed
-- Value: 0xFA, when the window ends (7 bytes), percent (1). Big-endian; microseconds.

-- Notes the highest of `percents`, which are bytes and ascend, that a window has reached. Returns the percent before
-- and after, for the reply.
local notice = has_notices == 1 and function(key, percents, used, capacity, lifetime)
  local value, before = values[key], 0
  if used == 0 or capacity == 0 then return '\0\0' end
  if value and #value == 9 and value:byte() == 0xFA then
    local ends, percent = unpack_at('>I7B', value, 2)
    if ends == now + lifetime then before = percent end
  end
  local after = before
  for index = 1, #percents do
    local percent = percents:byte(index)
    if percent > after and used * 100 >= percent * capacity then after = percent end
  end
  if after > before then put(key, pack('>BI7B', 0xFA, now + lifetime, after), lifetime) end
  return pack('BB', before, after)
end
