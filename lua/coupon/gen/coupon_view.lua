-- Code generated from internal/schema. DO NOT EDIT.
-- The coupon view: a coupon.

local flag = require('core.store.text').flag

-- self is the coupon.
local function encode(self, campaign, code, expiresAt, expired, displayName, metadata)
  return campaign .. '\031' .. code .. '\031' .. self.state .. '\031' .. self.rank .. '\031' .. self.issuedAt ..
    '\031' .. self.user .. '\031' .. self.order .. '\031' .. self.changedAt .. '\031' .. self.returned ..
    '\031' .. expiresAt .. '\031' .. self.wave .. '\031' .. flag(expired) .. '\031' .. self.undone ..
    '\031' .. displayName .. '\031' .. metadata
end

local function granted(campaign, code, state, rank, issuedAt, user, expiresAt, wave)
  return campaign .. '\031' .. code .. '\031' .. state .. '\031' .. rank .. '\031' .. issuedAt ..
    '\031' .. user .. '\031\031\031\031' .. expiresAt .. '\031' .. wave
end

return { encode = encode, granted = granted }
