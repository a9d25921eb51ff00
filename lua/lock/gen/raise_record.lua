-- Code generated from internal/schema. DO NOT EDIT.
-- The raise record: how leases that were put back have raised the namespace's last token.

local digits = require('core.store.text').digits

local function decode(text)
  local from, to, endsAt, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a raise record is damaged') end
  if at <= #text then error('a raise record is damaged') end
  local self = {
    from = from == '0' and 0 or from + 0,
    to = to == '0' and 0 or to + 0,
    endsAt = endsAt == '0' and 0 or endsAt + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.from == 0 and '0' or digits(self.from)) .. '\031' .. (self.to == 0 and '0' or digits(self.to)) ..
    '\031' .. (self.endsAt == 0 and '0' or digits(self.endsAt))
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310' }
