-- A caller's ban, and the charges that may not start one because they may still be refunded. The twin of Guard.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:ban
-- Value: 0xF8, banned until (7 bytes), permits pending (5), pending until (7). Big-endian; microseconds.
-- Arguments and reply: those of decide.lua, which calls these steps.

-- Charges whose outcome never arrives count as final after this long.
local PENDING_MICROS, MOST_PENDING = 60000000, 1000000000000

local function load_guard(value)
  local banned_until, pending, pending_until = 0, 0, 0
  if value and #value == 20 and value:byte() == 0xF8 then
    banned_until, pending, pending_until = unpack_at('>I7I5I7', value, 2)
  end
  return { banned_until = banned_until, pending = pending_until > now and pending or 0, pending_until = pending_until }
end

-- The value, and when it expires.
local function save_guard(guard)
  return pack('>BI7I5I7', 0xF8, guard.banned_until, guard.pending, guard.pending_until),
    max(guard.banned_until, guard.pending > 0 and guard.pending_until or 0)
end
