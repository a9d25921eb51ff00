-- Code generated from internal/schema. DO NOT EDIT.
-- The bundle record: leases of one process that are renewed together.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local deadline, size, joins, retired, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a bundle record is damaged') end
  if at <= #text then error('a bundle record is damaged') end
  local self = {
    deadline = deadline == '0' and 0 or deadline + 0,
    size = size == '0' and 0 or size + 0,
    joins = joins == '0' and 0 or joins + 0,
    retired = retired == '1',
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.deadline == 0 and '0' or digits(self.deadline)) ..
    '\031' .. (self.size == 0 and '0' or digits(self.size)) ..
    '\031' .. (self.joins == 0 and '0' or digits(self.joins)) .. '\031' .. flag(self.retired)
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310\031' }
