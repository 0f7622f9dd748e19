-- The kinds of operation other than spending, by their codes. Each takes one request.
-- Keys, arguments, reply: those of decide.lua.

local LARGEST_COUNT = 1e12

local function read_receipt()
  local receipt = {}
  receipt.generation, receipt.mark, receipt.drained, at = unpack_at('>ddd', input, at)
  return receipt
end

local function look()
end

-- The request is followed by d permits given back, d overrun, the receipt of its open charge, and that of each counter.
-- An overrun is charged whether or not it fits.
local function settle(request)
  local given_back, overrun
  given_back, overrun, at = unpack_at('>dd', input, at)
  local open_receipt = read_receipt()
  for index = 1, #request do
    local counter = request[index]
    local receipt = read_receipt()
    if given_back > 0 and counter.used > 0 and receipt.generation == counter.generation then
      counter.rate.algorithm.remove(counter, given_back, receipt)
      store(counter)
    elseif overrun > 0 and counter.used < LARGEST_COUNT then
      counter.rate.algorithm.add(counter, min(overrun, LARGEST_COUNT - counter.used))
      store(counter)
    end
  end
  if has_flag(request, CLOSE) then
    use('ban-state').close(request, open_receipt)
    store_ban_state(request)
  end
end

local function ban(request)
  request.banned_until = request.ban > 0 and now + request.ban or 0
  store_ban_state(request)
end

local function reset(request)
  for index = 1, #request do
    local counter = request[index]
    counter.used = 0
    put(counter.key, false, 0)
    if request.percents and counter.notice_key > 0 then put(counter.notice_key, false, 0) end
  end
  request.banned_until = 0
  put(request.ban_key, false, 0)
  if request.open_log then put(request.open_key, false, 0) end
end

-- Adds what a node admitted while Redis did not answer, whether or not it fits. The request is followed, for each
-- counter, by d charges, and then d permits and d lifetime for each of those.
local function add_unsent(request)
  local charges, permits, lifetime
  for index = 1, #request do
    local counter = request[index]
    charges, at = unpack_at('>d', input, at)
    for _ = 1, charges do
      permits, lifetime, at = unpack_at('>dd', input, at)
      permits = min(permits, LARGEST_COUNT - counter.used)
      if permits > 0 then counter.rate.algorithm.add_earlier(counter, permits, lifetime) end
    end
    store(counter)
  end
  if request.ban > 0 and now + request.ban > request.banned_until then ban(request) end
end

-- The request is followed by d holder for each of its `times`.
local function release(request, times)
  for _, holder in ipairs(read_numbers(times)) do request.holders = use('slots').release(request.holders, holder) end
  use('slots').write(request.slots_key, request.holders)
end

-- The request is followed by d holders, and then d holder and d lease for each of those.
local function renew(request)
  local numbers, leases = read_numbers(2 * read_numbers(1)[1]), {}
  for index = 1, #numbers, 2 do leases[numbers[index]] = numbers[index + 1] end
  request.holders = use('slots').renew(request.holders, leases)
  use('slots').write(request.slots_key, request.holders)
end

return { [2] = look, [3] = settle, [4] = ban, [5] = reset, [6] = add_unsent, [7] = release, [8] = renew }
