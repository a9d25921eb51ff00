-- Code generated from internal/schema. DO NOT EDIT.
-- The terms record: the tail of a lease that is not just exclusive and unbounded.

local digits = require('core.text').digits
local split = require('core.text').split

local function decode(text)
  local weights, limits, maxHold, minHold, began, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a terms record is damaged') end
  return {
    weights = split(weights, '\030'),
    limits = split(limits, '\030'),
    maxHold = maxHold == '0' and 0 or maxHold + 0,
    minHold = minHold == '0' and 0 or minHold + 0,
    began = began == '0' and 0 or began + 0,
    unknown = at <= #text and string.sub(text, at) or nil,
  }
end

-- self is the record.
local function encode(self)
  return table.concat(self.weights, '\030') .. '\031' .. table.concat(self.limits, '\030') ..
    '\031' .. (self.maxHold == 0 and '0' or digits(self.maxHold)) ..
    '\031' .. (self.minHold == 0 and '0' or digits(self.minHold)) ..
    '\031' .. (self.began == 0 and '0' or digits(self.began)) .. (self.unknown or '')
end

return { decode = decode, encode = encode, BLANK = '\031\0310\0310\0310' }
