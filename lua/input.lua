-- The batch that Java sent, and the reply. The head of decide.lua describes their bytes.
--
-- Redis runs a script from its top each time, and making a function costs about as much as calling it. So the header
-- says which features the batch uses, and the other files define nothing for the rest.

local pack, unpack_at, sub, floor = struct.pack, struct.unpack, string.sub, math.floor

local input = ARGV[1]
local deadline, last_generation, has_changes, has_slots, has_notices, rate_count, at = unpack_at('>ddBBBH', input)

-- Where the figures of the present operation go on.
local figure_at

-- The nils make room for one decision, which spares Lua rebuilding the table.
local reply, replied = { pack('>d', now), nil, nil, nil }, 1

-- Redis may run this script after the node has stopped waiting for it. Such a script writes nothing.
if now > deadline then return reply[1] end

-- Each algorithm adds its steps for a change to these, under its own function.
local remove, add_earlier = has_changes == 1 and {}, has_changes == 1 and {}
