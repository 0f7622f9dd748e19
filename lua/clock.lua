-- The first part of every script: Redis's own time, read once.
-- Keys, arguments, reply: none. Defines `now`, in microseconds since the epoch.

local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
