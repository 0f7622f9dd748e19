-- A caller's ban, and its open charges: those that may still be refunded, and so may not start a ban. The twin of
-- BanState.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:ban
-- Value: 0xF8, banned until (7 bytes), permits open when it was written (5), a minute after the latest was opened (7).
-- Big-endian; microseconds.
-- Key: <namespace>:v1:{<policy>:<caller>}:open, a sliding window of a minute. It tells when each open charge turns
-- final if it is never settled. Only a policy that keeps charges open has it.

-- Opens a charge of `cost`, or makes a change, or starts a ban of length `ban` if more permits are `missing` than are
-- open. Returns whether the caller is banned, and the state for the reply.
local function visit_ban_state(key, open_key, cost, change, ban, missing, usage_lifetime)
  local OPEN = { add = sliding_window, permits = 1e12, period = 60000000 }
  local value, banned_until, open, open_until, log = values[key], 0, 0, 0, ''
  if value and #value == 20 and value:byte() == 0xF8 then
    banned_until, open, open_until = unpack_at('>I7I5I7', value, 2)
    if open_until <= now then open = 0 end
  end
  local opens = open_key > 0 and cost > 0
  if open_key > 0 then
    -- Format 1 allows open permits without their log. They are then as young as the latest.
    log = values[open_key] or open > 0 and pack('>BI5I5I7I5', 0xF5, 0, open, open_until - OPEN.period, open)
    log, open = sliding_window(log, OPEN, 0)
    if opens then
      log, open = sliding_window(log, OPEN, open + cost <= OPEN.permits and cost or 0)
      open_until = now + OPEN.period
    end
  end

  -- Where only failures count, a ban runs from the last of them, so that trying again late does not prolong it.
  local ban_end = (open_key > 0 and open_until > 0 and open_until - OPEN.period or now) + ban
  local starts = ban > 0 and banned_until <= now and missing > open and ban_end > now
  if starts then banned_until = ban_end end

  local changed_until, changed_log
  if change and change.ban then changed_until, changed_log = change.ban(banned_until, log, OPEN) end
  if changed_log then log, open = sliding_window(changed_log, OPEN, 0) end
  banned_until = changed_until or banned_until

  if opens or starts or changed_until then
    local open_lifetime = open > 0 and open_until - now or 0
    if open_key > 0 then put(open_key, log, open_lifetime) end
    -- The time of the latest open charge is kept for as long as there is usage, which could still start a ban.
    put(key, pack('>BI7I5I7', 0xF8, banned_until, open, open_until),
      math.max(banned_until - now, open_lifetime, open_key > 0 and usage_lifetime or 0))
  end
  local generation, mark = 0, 0
  if log ~= '' then generation, mark = unpack_at('>I5', log, 2), unpack_at('>I7', log, #log - 11) end
  return banned_until > now, pack('>Bdddd', starts and 2 or 1, math.max(0, banned_until - now), open, generation, mark)
end
