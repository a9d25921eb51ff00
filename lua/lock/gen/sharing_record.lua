-- Code generated from internal/schema. DO NOT EDIT.
-- The sharing record: how a key is held by readers or as permits.

local digits = require('core.store.text').digits
local split = require('core.store.text').split

local function decode(text)
  local used, capacity, higherLimits, higherWeights, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a sharing record is damaged') end
  if at <= #text then error('a sharing record is damaged') end
  local self = {
    used = used == '0' and 0 or used + 0,
    capacity = capacity == '0' and 0 or capacity + 0,
    higherLimits = split(higherLimits, '\030'),
    higherWeights = split(higherWeights, '\030'),
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.used == 0 and '0' or digits(self.used)) ..
    '\031' .. (self.capacity == 0 and '0' or digits(self.capacity)) ..
    '\031' .. table.concat(self.higherLimits, '\030') .. '\031' .. table.concat(self.higherWeights, '\030')
end

return { decode = decode, encode = encode, BLANK = '0\0310\031\031' }
