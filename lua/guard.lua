-- A caller's ban, and the charges that may not start one because they may still be refunded. The twin of Guard.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:ban
-- Value: 0xF8, banned until (7 bytes), permits pending (5), pending until (7). Big-endian; microseconds.
-- Arguments: the stored value; and to change it, how long to ban from now, or permits to open (above 0) or close.
-- Reply: the ban that is left and the permits pending; after a change also the new value and how long it matters.

local function guard(value, ban, permits)
  local banned_until, pending, pending_until = 0, 0, 0
  if value and #value == 20 and value:byte() == 0xF8 then
    banned_until, pending, pending_until = unpack_at('>I7I5I7', value, 2)
    if pending_until <= now then pending = 0 end
  end
  if ban then banned_until = ban > 0 and now + ban or 0 end
  if permits then
    pending = math.max(0, math.min(pending + permits, 1000000000000))
    -- Charges whose outcome never arrives count as final after a minute.
    if permits > 0 then pending_until = now + 60000000 end
  end
  local left = math.max(0, banned_until - now)
  return left, pending, (ban or permits) and pack('>BI7I5I7', 0xF8, banned_until, pending, pending_until),
    math.max(left, pending > 0 and pending_until - now or 0)
end
