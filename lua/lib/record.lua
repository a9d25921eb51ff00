-- Records as separated text. A shape lists the field names; those from
-- shape.numbers on are numbers. Absent trailing fields read as '' or 0.

local function decode(text, shape)
  local values, record = split(text, FIELD), {}
  for i = 1, #shape do
    record[shape[i]] = i >= shape.numbers and (tonumber(values[i] or 0) or 0) or values[i] or ''
  end
  return record
end

local function encode(record, shape)
  local values = {}
  for i = 1, #shape do
    local value = record[shape[i]] or ''
    -- Times late in the year range have 15 digits.
    values[i] = value == 0 and '0' or type(value) == 'number' and digits(value) or value
  end
  return concat(values, FIELD)
end

-- Pads a number so that sorted sets order it by value.
local function padded(number)
  number = number .. ''
  return sub('00000000000000', #number + 1) .. number
end
