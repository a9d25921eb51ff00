-- Code generated from internal/schema. DO NOT EDIT.
-- The terms record: how a lease is shared, weighted or bounded.

local digits = require('core.store.text').digits
local split = require('core.store.text').split

local function decode(text)
  local weights, limits, maxHold, minHold, began, askedWeights, askedLimits, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a terms record is damaged') end
  if at <= #text then error('a terms record is damaged') end
  local self = {
    weights = split(weights, '\030'),
    limits = split(limits, '\030'),
    maxHold = maxHold == '0' and 0 or maxHold + 0,
    minHold = minHold == '0' and 0 or minHold + 0,
    began = began == '0' and 0 or began + 0,
    askedWeights = split(askedWeights, '\030'),
    askedLimits = split(askedLimits, '\030'),
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return table.concat(self.weights, '\030') .. '\031' .. table.concat(self.limits, '\030') ..
    '\031' .. (self.maxHold == 0 and '0' or digits(self.maxHold)) ..
    '\031' .. (self.minHold == 0 and '0' or digits(self.minHold)) ..
    '\031' .. (self.began == 0 and '0' or digits(self.began)) ..
    '\031' .. table.concat(self.askedWeights, '\030') .. '\031' .. table.concat(self.askedLimits, '\030')
end

return { decode = decode, encode = encode, BLANK = '\031\0310\0310\0310\031\031' }
