-- Runs a batch of operations, each all or nothing. The steps are those of Account.java.
--
-- Keys: every key that the batch touches, each once. A caller's ban comes first, since a proxy goes by the first key.
-- Argument: one string, big-endian, written by Batch.java. d is a double, I four bytes, H two and B one.
--   header     d deadline, d last generation, B whether it has changes, B slots, B notices, H rates
--              The generation is random, so that no two batches draw the same ones.
--   rate       B algorithm, d permits, d capacity, d period; for a calendar also d from, d boundary, d next boundary
--   operation  B kind, H times, H requests, I bytes of figures, the figures, the requests; more follow to the end
--              The figures of a spend with slots are a holder of 7 bytes for each call. changes.lua has the others.
--   request    H ban's key, H open charges' key or 0, H slots' key or 0, B whether it is a shadow, d cost,
--              d permits that must be left, d ban, H counters, B percents, B for each of those, the counters,
--              and with slots d limit and d lease
--   counter    H key, H rate, H notices' key or 0
-- Reply: one string that begins with d now. If the batch was late, or its calendar was, that is all. Otherwise each
-- operation has H admitted, then its requests' states as charged if any was admitted, then as uncharged if any was not.
--   state      B whether it was charged; B 0 without a ban state, 1 with one and 2 if a ban started
--              With a ban state, d ban left, d permits open, d generation and d mark of the open charges.
--              With slots, d slots in use.
--              For each counter H length and its value as of now, from which Java works out the waits; and with a
--              notices' key, B percent noticed before and B percent noticed now.
--
-- An algorithm works on stored values. Its function and its two steps for a change are:
--   add(value, rate, cost)                    forgets the permits that have returned, and records a charge, if any
--                                             Returns the value, which is '' if empty, the permits in use, and how long
--                                             until all have returned.
--   add_earlier(value, rate, cost, lifetime)  records a charge that a node made by itself, which returns after so long
--   remove(value, rate, cost, mark, drained)  takes out what is still in use of a charge

local SPEND, LOOK = 1, 2

while at <= #input do
  local kind, times, requests, figure_bytes
  kind, times, requests, figure_bytes, figure_at = unpack_at('>BHHI4', input, at)
  local requests_at, written_before, admitted_at = figure_at + figure_bytes, written, replied + 1

  -- Checking and charging are one pass. If fewer calls fit than were charged, it is undone and made for those.
  local admitted, charged, free_slots = kind == SPEND and times or 0, 0, 2 ^ 53
  replied = admitted_at
  while admitted ~= charged do
    at, charged = requests_at, admitted
    for _ = 1, requests do
      local fits, free = visit(charged)
      if fits < admitted then admitted = fits end
      if free < free_slots then free_slots = free end
    end
    if admitted < charged then written, replied, charged = written_before, admitted_at, 0 end
  end
  commit(written_before)
  reply[admitted_at] = admitted == 1 and '\0\1' or pack('>H', admitted)

  if admitted < times then
    local change = kind > LOOK and changes[kind](times)
    at, written_before = requests_at, written
    -- A call that finds no slot starts no ban.
    for _ = 1, requests do visit(0, change, kind == SPEND and free_slots > admitted) end
    commit(written_before)
  end
end
write_all()
return table.concat(reply, '', 1, replied)
