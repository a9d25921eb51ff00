-- Finds the columns of a run of calls: '*', the step's name, the count, a letter for each argument, and the arguments.
-- An argument with the letter 'o' comes once, for all the calls. One with 'c' is a column, of a word for each.

local ONCE = string.byte('o')

-- Returns the count, a column for each argument, and where the next call starts.
-- The i-th call's word is ARGV[column.start + column.stride * i].
local function read(at)
  local size, shape = ARGV[at + 2] + 0, ARGV[at + 3]
  local columns, first = {}, at + 4
  for i = 1, #shape do
    if string.byte(shape, i) == ONCE then
      columns[i] = { start = first, stride = 0 }
      first = first + 1
    else
      columns[i] = { start = first - 1, stride = 1 }
      first = first + size
    end
  end
  return size, columns, first
end

return { read = read }
