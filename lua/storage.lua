-- The keys of one batch. All are read first and written last, so that a batch which meets a full or read-only Redis
-- writes nothing. Keys are named by their position in KEYS.

-- MGET takes a key of another type for a missing one, and SET replaces it: such a key heals and harms nobody.
local values = redis.call('MGET', unpack(KEYS))
local lifetimes = {}

-- Keeps a value for so many microseconds; zero deletes the key.
local function put(key, value, lifetime)
  values[key], lifetimes[key] = lifetime > 0 and value, lifetime
end

-- Deletions come last: a full Redis refuses only a script's first write, and never refuses a deletion.
local function write_all()
  local call, lifetime, expiry = redis.call, nil, nil
  for key = 1, #KEYS do
    if lifetimes[key] and values[key] then
      -- Keys of one rate mostly last equally long, and writing a number is slow.
      if lifetimes[key] ~= lifetime then
        lifetime = lifetimes[key]
        expiry = string.format('%d', floor((now + lifetime) / 1000) + 1)
      end
      call('SET', KEYS[key], values[key], 'PXAT', expiry)
    end
  end
  for key = 1, #KEYS do
    if lifetimes[key] == 0 then redis.call('DEL', KEYS[key]) end
  end
end

-- Java sends a random number, so that no two batches draw the same generations.
local last_generation = 0
local function new_generation()
  last_generation = last_generation + 1
  return last_generation
end
