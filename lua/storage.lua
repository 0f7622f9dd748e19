-- The keys of one batch. All are read first and written last, so that a batch which meets a full or read-only Redis
-- writes nothing. Keys are named by their position in KEYS.

-- MGET takes a key of another type for a missing one, and SET replaces it: such a key heals and harms nobody.
local values = redis.call('MGET', unpack(KEYS))

-- Threes of a key, its new value and its lifetime. Setting `written` back undoes the writes that came after.
local writes, written = { nil, nil, nil }, 0

-- Keeps a value for so many microseconds; zero deletes the key.
local function put(key, value, lifetime)
  writes[written + 1], writes[written + 2], writes[written + 3] = key, lifetime > 0 and value, lifetime
  written = written + 3
end

-- Lets later steps read what was written since then.
local function commit(since)
  for index = since + 1, written, 3 do values[writes[index]] = writes[index + 1] end
end

-- Deletions come last: a full Redis refuses only a script's first write, and never refuses a deletion.
local function write_all()
  local call, keys, lifetime, expiry = redis.call, KEYS, nil, nil
  for index = 1, written, 3 do
    local key, value = writes[index], writes[index + 1]
    if value and value == values[key] then
      -- Keys of one rate mostly last equally long, and writing a number is slow.
      if writes[index + 2] ~= lifetime then
        lifetime = writes[index + 2]
        expiry = string.format('%d', floor((now + lifetime) / 1000) + 1)
      end
      call('SET', keys[key], value, 'PXAT', expiry)
    end
  end
  for index = 1, written, 3 do
    if not values[writes[index]] then call('DEL', keys[writes[index]]) end
  end
end
