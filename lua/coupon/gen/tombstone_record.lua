-- Code generated from internal/schema. DO NOT EDIT.
-- The tombstone record: what a deleted campaign's reservations need to know of it.

local flag = require('core.text').flag

local function decode(text)
  local name, visible, at =
    string.match(text, '^([^\031]*)\031([^\031]*)()')
  if not at then error('a tombstone record is damaged') end
  return {
    name = name,
    visible = visible == '1',
    unknown = at <= #text and string.sub(text, at) or nil,
  }
end

-- self is the record.
local function encode(self)
  return self.name .. '\031' .. flag(self.visible) .. (self.unknown or '')
end

return { decode = decode, encode = encode, BLANK = '\031' }
