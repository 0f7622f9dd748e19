-- A fixed window that ends on the next calendar boundary. The twin of Calendar.java.
-- Key: <namespace>:v1:{<policy>:<caller>}:cal:<period>. Value: as in fixed-window.lua.
-- Arguments: Lua knows no time zones, so Java offers a moment and the two boundaries after it.
-- Reply: the boundary that Redis's clock chooses; nil if it lies outside what was offered.

local function end_of_calendar_window(from, boundary, next_boundary)
  if now >= from and now < next_boundary then
    return now < boundary and boundary or next_boundary
  end
end
