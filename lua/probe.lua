-- Tries each command that a decision needs, so that a full or read-only Redis counts as down. It also leaves and
-- removes the marks by which Probe.java finds a proxy that spreads keys over several servers.
-- Keys: <namespace>:v1:{<hash tag>}:probe, and perhaps more keys, for marks. A Cluster refuses those.
-- Arguments: any one, to leave the marks; none, to remove them.
-- Reply: now, and how many marks it removed, as big-endian doubles.

local expiry, removed = string.format('%.0f', now / 1000 + 60000), 0
for index = 1, ARGV[1] and #KEYS or 1 do redis.call('SET', KEYS[index], '', 'PXAT', expiry) end
redis.call('MGET', KEYS[1])
redis.call('DEL', KEYS[1])
for index = 2, ARGV[1] and 1 or #KEYS do removed = removed + redis.call('DEL', KEYS[index]) end
return struct.pack('>dd', now, removed)
