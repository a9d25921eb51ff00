-- Code generated from internal/schema. DO NOT EDIT.
-- The tombstone record: what a deleted campaign's reservations need to know of it.

local flag = require('core.store.text').flag

local function decode(text)
  local name, visible, at =
    string.match(text, '^([^\031]*)\031([^\031]*)()')
  if not at then error('a tombstone record is damaged') end
  local self = {
    name = name,
    visible = visible == '1',
    changed = false,
  }
  if at <= #text then self.unknown = string.sub(text, at) end
  return self
end

-- self is the record.
local function encode(self)
  return self.name .. '\031' .. flag(self.visible) .. (self.unknown or '')
end

return { decode = decode, encode = encode, BLANK = '\031' }
