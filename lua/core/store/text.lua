-- Turning values into text and back. Go refuses control characters in users' text, so the
-- separators never occur in it.

local function split(text, separator)
  if text == '' then return {} end
  local at = string.find(text, separator, 1, true)
  if not at then return { text } end
  local find, sub = string.find, string.sub
  local items, count, from = {}, 0, 1
  while at do
    count = count + 1
    items[count] = sub(text, from, at - 1)
    from = at + 1
    at = find(text, separator, from, true)
  end
  items[count + 1] = sub(text, from)
  return items
end

-- Writes a boolean. One that has never been set is empty.
local function flag(value)
  if value == nil then return '' end
  return value and '1' or '0'
end

-- Pads a number's text, so that a sorted set orders it by value.
local function padded(text)
  return string.sub('00000000000000', #text + 1) .. text
end

return {
  split = split,
  digits = require('core.store.digits').format,
  flag = flag,
  padded = padded,
}
