-- Code generated from internal/schema. DO NOT EDIT.
-- The campaign view: a campaign at one moment.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

-- self is the campaign.
local function encode(self, asOf, waiting, displayName, metadata, nextOpensAt, isDue, waveNumber, waveOpensAt, waveClosesAt, waveStock, waveTaken, waveRemaining)
  return self.name .. '\031' .. asOf .. '\031' .. (waiting == 0 and '0' or digits(waiting)) ..
    '\031' .. self.gen .. '\031' .. self.spec .. '\031' .. self.token .. '\031' .. self.owner ..
    '\031' .. flag(self.pool) .. '\031' .. flag(self.public) .. '\031' .. flag(self.paused) ..
    '\031' .. (self.limit == 0 and '0' or digits(self.limit)) ..
    '\031' .. (self.widestLimit == 0 and '0' or digits(self.widestLimit)) ..
    '\031' .. (self.opensAt == 0 and '0' or digits(self.opensAt)) ..
    '\031' .. (self.closesAt == 0 and '0' or digits(self.closesAt)) ..
    '\031' .. (self.expiresAt == 0 and '0' or digits(self.expiresAt)) .. '\031' .. self.createdAt ..
    '\031' .. self.firstEvent .. '\031' .. (self.stock == 0 and '0' or digits(self.stock)) ..
    '\031' .. (self.issued == 0 and '0' or digits(self.issued)) ..
    '\031' .. (self.restocked == 0 and '0' or digits(self.restocked)) ..
    '\031' .. (self.redeemed == 0 and '0' or digits(self.redeemed)) ..
    '\031' .. (self.revoked == 0 and '0' or digits(self.revoked)) ..
    '\031' .. (self.pending == 0 and '0' or digits(self.pending)) ..
    '\031' .. (self.heldUntil == 0 and '0' or digits(self.heldUntil)) ..
    '\031' .. (self.refusedSoldOut == 0 and '0' or digits(self.refusedSoldOut)) ..
    '\031' .. (self.refusedLimitReached == 0 and '0' or digits(self.refusedLimitReached)) ..
    '\031' .. (self.refusedNotOpen == 0 and '0' or digits(self.refusedNotOpen)) ..
    '\031' .. (self.refusedPaused == 0 and '0' or digits(self.refusedPaused)) ..
    '\031' .. (self.refusedClosed == 0 and '0' or digits(self.refusedClosed)) ..
    '\031' .. (self.refusedBusy == 0 and '0' or digits(self.refusedBusy)) .. '\031' .. flag(self.hasDetails) ..
    '\031' .. flag(self.ownerVisible) .. '\031' .. (self.validFor == 0 and '0' or digits(self.validFor)) ..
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
