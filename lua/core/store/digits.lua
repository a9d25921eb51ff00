-- Formats a whole number. Concatenation keeps only 14 digits, too few for microseconds, and it
-- is slow. %d is quick but may have only 32 bits, so a large number is written in two halves.

local function format(number)
  if number < 1e9 then return string.format('%d', number) end
  local low = number % 1e9
  return string.format('%d%09d', (number - low) / 1e9, low)
end

return { format = format }
