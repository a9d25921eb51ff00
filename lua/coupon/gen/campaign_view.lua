-- Code generated from internal/schema. DO NOT EDIT.
-- The campaign view: a campaign at one moment.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

-- self is the campaign.
local function encode(self, asOf, waiting, promotion)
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
    '\031' .. (self.refusedBusy == 0 and '0' or digits(self.refusedBusy)) .. '\031' .. promotion
end

return { encode = encode }
