-- A fixed window that ends on the next calendar boundary. The twin of Calendar.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:cal:<period>
-- Value: as in fixed-window.lua.
-- Arguments: Lua knows no time zones, so Java offers the next two boundaries and Redis's clock chooses.
-- Reply: that of decide.lua, which calls these steps.

local function calendar()
  return fixed_window(function(quota)
    return now < quota.boundary and quota.boundary or quota.next_boundary
  end)
end
