-- A caller's ban, and its open charges: those that may still be refunded, and so may not start a ban. The twin of
-- BanState.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:ban
-- Value: 0xF8, banned until (7 bytes), permits open (5), a minute after the latest was opened (7). Big-endian;
-- microseconds.
-- Key: <namespace>:v1:{<policy>:<caller>}:open, a sliding window of a minute. It tells when each open charge turns
-- final if it is never settled. The total stays in the first key, where a node that does not know this one reads it.

local sliding_window = use('sliding-window')
local OPEN = { permits = 1e12, capacity = 1e12, period = 60000000 }
local ban_state = {}

-- Adds the stored state to a request, which has an open_key only if its policy keeps charges open.
function ban_state.read(request)
  local value = values[request.ban_key]
  if value and #value == 20 and value:byte() == 0xF8 then
    request.banned_until, request.open, request.open_until = unpack_at('>I7I5I7', value, 2)
    if request.open_until <= now then request.open = 0 end
  end
  if request.open_key > 0 then
    request.open_log = sliding_window.advance(values[request.open_key], OPEN)
    request.open = max(0, request.open - request.open_log.lapsed)
  end
end

-- The time of the latest open charge is kept for as long as there is usage, which could still start a ban.
function ban_state.write(request, usage_lifetime)
  local lifetime = max(0, request.banned_until - now, request.open > 0 and request.open_until - now or 0)
  local log = request.open_log
  if log then
    -- The log must last as long as the total counts, or nothing would tell that a charge in the total has turned final.
    put(request.open_key, sliding_window.value(log), log.used > 0 and request.open_until - now or 0)
    lifetime = max(lifetime, usage_lifetime)
  end
  put(request.ban_key, pack('>BI7I5I7', 0xF8, request.banned_until, request.open, request.open_until), lifetime)
end

-- Where only failures count, a ban runs from the last of them, so that trying again late does not prolong it.
function ban_state.ban_start(request)
  return request.open_log and request.open_until > 0 and request.open_until - OPEN.period or now
end

function ban_state.open(request, cost)
  if max(request.open, request.open_log.used) + cost <= OPEN.capacity then
    sliding_window.add(request.open_log, cost)
    request.open = request.open + cost
  end
  request.open_until = now + OPEN.period
end

function ban_state.close(request, receipt)
  local log = request.open_log
  local before = log.used
  if before > 0 and receipt.generation == log.generation then sliding_window.remove(log, request.cost, receipt) end
  request.open = max(0, request.open - (before - log.used))
end

return ban_state
