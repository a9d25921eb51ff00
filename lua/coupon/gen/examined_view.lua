-- Code generated from internal/schema. DO NOT EDIT.
-- The examined view: a coupon, what is wrong with it, and the allowance its user has used.

local digits = require('core.store.text').digits

local function encode(flaw, used, latestWave, usedInWave, coupon)
  return flaw .. '\031' .. (used == 0 and '0' or digits(used)) ..
    '\031' .. (latestWave == 0 and '0' or digits(latestWave)) ..
    '\031' .. (usedInWave == 0 and '0' or digits(usedInWave)) .. '\031' .. coupon
end

return { encode = encode }
