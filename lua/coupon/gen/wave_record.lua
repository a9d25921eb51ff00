-- Code generated from internal/schema. DO NOT EDIT.
-- The wave record: a stretch of time with a stock of its own.

local digits = require('core.store.text').digits

local function decode(text)
  local opensAt, closesAt, stock, taken, through, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a wave record is damaged') end
  if at <= #text then error('a wave record is damaged') end
  local self = {
    opensAt = opensAt == '0' and 0 or opensAt + 0,
    closesAt = closesAt == '0' and 0 or closesAt + 0,
    stock = stock == '0' and 0 or stock + 0,
    taken = taken == '0' and 0 or taken + 0,
    through = through == '0' and 0 or through + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.opensAt == 0 and '0' or digits(self.opensAt)) ..
    '\031' .. (self.closesAt == 0 and '0' or digits(self.closesAt)) ..
    '\031' .. (self.stock == 0 and '0' or digits(self.stock)) ..
    '\031' .. (self.taken == 0 and '0' or digits(self.taken)) ..
    '\031' .. (self.through == 0 and '0' or digits(self.through))
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310\0310\0310' }
