-- Exact arithmetic on Lua's doubles, which hold whole numbers up to 2^53. The twin of Arithmetic.java.
-- Keys, arguments, reply: none.

-- The whole part of (a * b + c) / d, or the longest wait if that is less; and what it leaves over.
local function divide(a, b, c, d)
  local LONGEST_WAIT = 3155760000000000
  local fmod, product = math.fmod, a * b + c
  if product < 9007199254740992 then
    local left = fmod(product, d)
    local whole = (product - left) / d
    return whole < LONGEST_WAIT and whole or LONGEST_WAIT, left
  end
  -- Long multiplication, a bit of b at a time, keeping a and the sum as multiples of d and a remainder.
  local a_left, left = fmod(a, d), fmod(c, d)
  local a_whole, whole = (a - a_left) / d, (c - left) / d
  while b > 0 do
    if b % 2 == 1 then
      whole, left, b = whole + a_whole, left + a_left, b - 1
      if left >= d then whole, left = whole + 1, left - d end
    end
    a_whole, a_left, b = a_whole * 2, a_left * 2, b / 2
    if a_left >= d then a_whole, a_left = a_whole + 1, a_left - d end
  end
  return math.min(whole, LONGEST_WAIT), left
end
