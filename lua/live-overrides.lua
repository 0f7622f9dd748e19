-- The part that overrides.lua, caller-overrides.lua and board.lua share.

-- Adds to a reply those fields and values of the hash KEYS[1] whose override has not ended, and deletes the others.
local function add_live(reply, stored)
  for index = 1, #stored, 2 do
    local ends = tonumber(stored[index + 1]:match('^%d+'))
    if ends == 0 or (ends and ends * 1000 > now) then
      reply[#reply + 1] = stored[index]
      reply[#reply + 1] = stored[index + 1]
    else
      redis.call('HDEL', KEYS[1], stored[index])
    end
  end
  return reply
end
