-- Code generated from internal/schema. DO NOT EDIT.
-- The sharing record: the tail of a lock whose key is shared, or has permits held or awaited.

local digits = require('core.text').digits

local function decode(text)
  local used, capacity, limit, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a sharing record is damaged') end
  return {
    used = used == '0' and 0 or used + 0,
    capacity = capacity == '0' and 0 or capacity + 0,
    limit = limit == '0' and 0 or limit + 0,
    unknown = at <= #text and string.sub(text, at) or nil,
  }
end

-- self is the record.
local function encode(self)
  return (self.used == 0 and '0' or digits(self.used)) ..
    '\031' .. (self.capacity == 0 and '0' or digits(self.capacity)) ..
    '\031' .. (self.limit == 0 and '0' or digits(self.limit)) .. (self.unknown or '')
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310' }
