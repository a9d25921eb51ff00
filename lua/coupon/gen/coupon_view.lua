-- Code generated from internal/schema. DO NOT EDIT.
-- The coupon view: a coupon.

-- self is the coupon.
local function encode(self, campaign, code)
  return campaign .. '\031' .. code .. '\031' .. self.state .. '\031' .. self.rank .. '\031' .. self.issuedAt ..
    '\031' .. self.user .. '\031' .. self.order .. '\031' .. self.changedAt .. '\031' .. self.returned
end

local function granted(campaign, code, state, rank, issuedAt, user)
  return campaign .. '\031' .. code .. '\031' .. state .. '\031' .. rank .. '\031' .. issuedAt ..
    '\031' .. user
end

return { encode = encode, granted = granted }
