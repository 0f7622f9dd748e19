-- The kinds of operation other than spending, by their codes. Each reads its first figures, and returns what it does to
-- the parts of an account. A step returns nothing if it changes nothing.
--   counter(value, used, rate, notice_key)  the new value
--   ban(banned_until, open_log, open_rate)  when the ban now ends, and perhaps a new log of open charges
--   slots(entries)                          the new entries
-- Keys, arguments, reply: those of decide.lua.

local changes = has_changes == 1 and {}

if changes then
  local SETTLE, BAN, RESET, ADD_UNSENT, RELEASE, RENEW = 3, 4, 5, 6, 7, 8
  local LARGEST_COUNT = 1e12

  local function figure()
    local number
    number, figure_at = unpack_at('>d', input, figure_at)
    return number
  end

  -- Reads a receipt, and takes its charge out of a value of the same generation.
  local function give_back(value, rate, cost)
    local generation, mark, drained = figure(), figure(), figure()
    if cost > 0 and value ~= '' and unpack_at('>I5', value, 2) == generation then
      return remove[rate.add](value, rate, cost, mark, drained)
    end
  end

  -- Figures: the permits given back, the overrun, and the permits of an open charge that ends. Then the receipt of each
  -- counter, and that of the open charge. An overrun is charged whether or not it fits.
  changes[SETTLE] = function()
    local given_back, overrun, closed = figure(), figure(), figure()
    return {
      counter = function(value, used, rate)
        local rest = give_back(value, rate, given_back)
        if overrun == 0 or used >= LARGEST_COUNT then return rest end
        return (rate.add(value, rate, math.min(overrun, LARGEST_COUNT - used)))
      end,
      ban = closed > 0 and function(banned_until, log, rate) return banned_until, give_back(log, rate, closed) end
    }
  end

  -- Figures: its length, or zero to lift it.
  changes[BAN] = function()
    local length = figure()
    return { ban = function() return length > 0 and now + length or 0 end }
  end

  changes[RESET] = function()
    return {
      counter = function(_, _, _, notice_key)
        if notice_key > 0 then put(notice_key, '', 0) end
        return ''
      end,
      ban = function() return 0, '' end
    }
  end

  -- Adds what a node admitted while Redis did not answer, whether or not it fits. Figures: what is left of a ban that
  -- the node started. Then for each counter the number of charges, and the permits and the lifetime of each.
  changes[ADD_UNSENT] = function()
    local length = figure()
    return {
      counter = function(value, used, rate)
        for _ = 1, figure() do
          local permits, lifetime = math.min(figure(), LARGEST_COUNT - used), figure()
          if permits > 0 then
            value, used = rate.add(add_earlier[rate.add](value, rate, permits, lifetime), rate, 0)
          end
        end
        return value
      end,
      ban = function(banned_until) return length > 0 and now + length > banned_until and now + length or nil end
    }
  end

  -- Figures: the holder of each of its `times`, in 7 bytes.
  changes[RELEASE] = function(times)
    return { slots = function(entries) return slots.release(entries, times) end }
  end

  -- Figures: the number of holders, and then each of them and its lease.
  changes[RENEW] = function()
    local leases = {}
    for _ = 1, figure() do
      local holder = figure()
      leases[holder] = figure()
    end
    return { slots = function(entries) return slots.renew(entries, leases) end }
  end
end
