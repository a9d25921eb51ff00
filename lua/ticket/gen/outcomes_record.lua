-- Code generated from internal/schema. DO NOT EDIT.
-- The outcomes record: the keys of a ticket's finishes, and when the last expires.

local digits = require('core.store.text').digits

local function decode(text)
  local sweepAt, keys, at =
    string.match(text, '^([^\031]*)\031([^\031]*)()')
  if not at then error('a outcomes record is damaged') end
  if at <= #text then error('a outcomes record is damaged') end
  local self = {
    sweepAt = sweepAt == '0' and 0 or sweepAt + 0,
    keys = keys,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.sweepAt == 0 and '0' or digits(self.sweepAt)) .. '\031' .. self.keys
end

return { decode = decode, encode = encode, BLANK = '0\031' }
