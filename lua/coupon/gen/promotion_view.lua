-- Code generated from internal/schema. DO NOT EDIT.
-- The promotion view: what format 2 adds to a campaign.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

-- self is the campaign.
local function encode(self, displayName, metadata, nextOpensAt, isDue, waveNumber, waveOpensAt, waveClosesAt, waveStock, waveTaken, waveRemaining)
  return flag(self.extended) .. '\031' .. flag(self.ownerVisible) ..
    '\031' .. (self.validFor == 0 and '0' or digits(self.validFor)) ..
    '\031' .. (self.waveCount == 0 and '0' or digits(self.waveCount)) .. '\031' .. flag(self.carryOver) ..
    '\031' .. (self.waveLimit == 0 and '0' or digits(self.waveLimit)) ..
    '\031' .. (self.widestWaveLimit == 0 and '0' or digits(self.widestWaveLimit)) ..
    '\031' .. (self.reserveFor == 0 and '0' or digits(self.reserveFor)) ..
    '\031' .. (self.reserved == 0 and '0' or digits(self.reserved)) ..
    '\031' .. (self.waitlisted == 0 and '0' or digits(self.waitlisted)) .. '\031' .. displayName ..
    '\031' .. metadata .. '\031' .. (nextOpensAt == 0 and '0' or digits(nextOpensAt)) .. '\031' .. flag(isDue) ..
    '\031' .. (waveNumber == 0 and '0' or digits(waveNumber)) ..
    '\031' .. (waveOpensAt == 0 and '0' or digits(waveOpensAt)) ..
    '\031' .. (waveClosesAt == 0 and '0' or digits(waveClosesAt)) ..
    '\031' .. (waveStock == 0 and '0' or digits(waveStock)) ..
    '\031' .. (waveTaken == 0 and '0' or digits(waveTaken)) ..
    '\031' .. (waveRemaining == 0 and '0' or digits(waveRemaining))
end

return { encode = encode }
