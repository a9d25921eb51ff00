-- The hashes that grow with the number of coupons.

local hash = require 'core.store.hash'
local keys = require 'coupon.gen.keys'

return {
  -- A code's key -> its coupon record. The key is the form of the code that look-ups match.
  coupons = hash.new(keys.coupons),
  -- A user -> what they have of each campaign: see coupon/issuing/users.lua.
  users = hash.new(keys.users),
  -- The digest of a user and an idempotency key -> the keys of the codes that it won.
  -- Unlike other receipts, these last as long as their coupons.
  receipts = hash.new(keys.receipts),
}
