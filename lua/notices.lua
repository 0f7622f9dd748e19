-- The highest share of its limit that a caller has been told of in a window. The twin of Account.giveNotices.
-- Key: <namespace>:v1:{<policy>:<caller>}:fw:<period>:noticed, or :cal:<period>:noticed
-- Value: 0xFA, when the window ends (7 bytes), percent (1). Big-endian; microseconds.

-- Notes the highest of `percents`, which ascend, that a counter has reached. Returns the percent before and after.
local function notice(counter, percents)
  local value, before = values[counter.notice_key], 0
  if counter.used == 0 or counter.rate.capacity == 0 then return 0, 0 end
  if value and #value == 9 and value:byte() == 0xFA then
    local ends, percent = unpack_at('>I7B', value, 2)
    if ends == counter.ends then before = percent end
  end
  local after = before
  for index = 1, #percents do
    if percents[index] > after and counter.used * 100 >= percents[index] * counter.rate.capacity then
      after = percents[index]
    end
  end
  if after > before then put(counter.notice_key, pack('>BI7B', 0xFA, counter.ends, after), counter.ends - now) end
  return before, after
end

return notice
