-- Code generated from internal/schema. DO NOT EDIT.
-- The sharing record: the tail of a lock whose key is held by readers or as permits.

local digits = require('core.store.text').digits
local split = require('core.store.text').split

local function decode(text)
  local used, capacity, spare, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a sharing record is damaged') end
  local higherLimits, higherWeights =
    '', ''
  if at <= #text then
    higherLimits, higherWeights, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)()', at)
  end
  local self = {
    used = used == '0' and 0 or used + 0,
    capacity = capacity == '0' and 0 or capacity + 0,
    spare = spare == '0' and 0 or spare + 0,
    higherLimits = split(higherLimits, '\030'),
    higherWeights = split(higherWeights, '\030'),
    changed = false,
  }
  if at <= #text then self.unknown = string.sub(text, at) end
  return self
end

local function later(self)
  if not (self.higherLimits[1] or self.higherWeights[1] or self.unknown) then return '' end
  return '\031' .. table.concat(self.higherLimits, '\030') ..
    '\031' .. table.concat(self.higherWeights, '\030') .. (self.unknown or '')
end

-- self is the record.
local function encode(self)
  return (self.used == 0 and '0' or digits(self.used)) ..
    '\031' .. (self.capacity == 0 and '0' or digits(self.capacity)) ..
    '\031' .. (self.spare == 0 and '0' or digits(self.spare)) .. later(self)
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310' }
