-- Tries each command that a decision needs, so that a full or read-only Redis counts as down. Leaves nothing behind.
-- Keys: <namespace>:v1:{<hash tag>}:probe. Any others are not touched; a Cluster refuses them.
-- Arguments: none. Reply: now, as a big-endian double.

redis.call('SET', KEYS[1], '', 'PXAT', string.format('%.0f', now / 1000 + 60000))
redis.call('MGET', KEYS[1])
redis.call('DEL', KEYS[1])
return struct.pack('>d', now)
