-- Code generated from internal/schema. DO NOT EDIT.
-- The line record: the positions of a line's first slot and next free slot, and how many waiters it has.

local digits = require('core.store.text').digits

local function decode(text)
  local head, tail, length, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a line record is damaged') end
  if at <= #text then error('a line record is damaged') end
  local self = {
    head = head == '0' and 0 or head + 0,
    tail = tail == '0' and 0 or tail + 0,
    length = length == '0' and 0 or length + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.head == 0 and '0' or digits(self.head)) ..
    '\031' .. (self.tail == 0 and '0' or digits(self.tail)) ..
    '\031' .. (self.length == 0 and '0' or digits(self.length))
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310' }
