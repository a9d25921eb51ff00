-- Taking back pending coupons whose work is known not to have been committed.

local codec = require 'coupon.gen.coupon_record'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local pending = require 'coupon.issuing.pending'
local ranks = require 'coupon.issuing.ranks'
local users = require 'coupon.issuing.users'

-- Undoes rules.mint for the coupon that has its campaign's top rank.
local function unmint(coupon)
  local campaign = coupon.campaign
  pending.clear(coupon)
  users.refund(coupon.user, coupon.gen, coupon.wave, coupon.previous)
  if coupon.wave ~= '' then require('coupon.campaign.waves').giveBack(campaign, coupon.wave) end
  if campaign.pool then
    hash.put(hashes.coupons, coupon.key, codec.unissued(coupon.gen, coupon.spelling, 'u', coupon.rank))
  else
    hash.drop(hashes.coupons, coupon.key)
    ranks.removeLast(campaign, campaign.issued)
  end
  campaign.issued = campaign.issued - 1
end

-- Others were served while an outage held the grant up, so its rank cannot be taken out.
local function revokeOvertaken(coupon)
  local terms = { restock = not coupon.campaign.pool, restoreLimit = true, author = '' }
  require('coupon.issuing.revoking').revoke(coupon, terms)
end

-- Gives back the stock, allowance and idempotency key of the coupons that a hold's caller was granted itself.
local function takeBack(hold)
  if not hold.fresh then return end
  local receipt, kept = '', {}
  for _, coupon in ipairs(pending.under(hold)) do
    local isPending = coupon.state == 'p'
    if isPending then receipt = coupon.receipt end
    if isPending and tonumber(coupon.rank) == coupon.campaign.issued then
      unmint(coupon)
    else
      if isPending then revokeOvertaken(coupon) end
      kept[#kept + 1] = coupon
    end
  end
  if receipt == '' then return end
  -- The request as a whole has not happened, so its key is free again, even if an operator revoked a part of it.
  hash.drop(hashes.receipts, receipt)
  for _, coupon in ipairs(kept) do
    coupon.receipt = ''
    hash.put(hashes.coupons, coupon.key, codec.encode(coupon))
  end
end

return { takeBack = takeBack }
