-- Pending coupons: those whose caller is still doing its own work under a hold.

local codec = require 'coupon.gen.coupon_record'
local coupons = require 'coupon.coupons'
local hash = require 'core.hash'
local hashes = require 'coupon.hashes'
local index = require 'coupon.index'
local ranks = require 'coupon.ranks'
local users = require 'coupon.users'

-- Returns the coupons that a hold lists and that still exist, whatever their state. If a pool was
-- deleted and made again, the same code may be another's coupon now, in a campaign that the hold does not lock.
local function under(hold)
  local locked, list = {}, {}
  for _, campaign in ipairs(hold.campaigns) do locked[campaign.gen] = true end
  for _, key in ipairs(hold.keys) do
    local coupon = coupons.find(key)
    if coupon and locked[coupon.gen] then list[#list + 1] = coupon end
  end
  return list
end

-- Stops counting a coupon as pending. The caller gives it its new state.
local function clear(coupon)
  coupon.campaign.pending = coupon.campaign.pending - 1
  coupon.campaign.changed = true
  index.removePending(coupon.gen, coupon.rank)
end

-- Undoes rules.mint for the coupon that has its campaign's top rank.
local function unmint(coupon)
  local campaign = coupon.campaign
  clear(coupon)
  users.refund(coupon.user, coupon.gen, coupon.wave, coupon.previous)
  if coupon.wave ~= '' then require('coupon.waves').giveBack(campaign, coupon.wave) end
  if campaign.pool then
    hash.put(hashes.coupons, coupon.key, codec.unissued(coupon.gen, coupon.spelling, 'u', coupon.rank))
  else
    hash.drop(hashes.coupons, coupon.key)
    ranks.removeLast(campaign, campaign.issued)
  end
  campaign.issued = campaign.issued - 1
end

-- Gives back the stock, rank, allowance and idempotency key of the coupons that a hold granted
-- itself. The hold has kept everyone else out, so each still has its campaign's top rank.
local function takeBack(hold)
  if not hold.fresh then return end
  local receipt, kept = '', {}
  for _, coupon in ipairs(under(hold)) do
    if coupon.state == 'p' and tonumber(coupon.rank) == coupon.campaign.issued then
      receipt = coupon.receipt
      unmint(coupon)
    else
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

-- Reports whether a hold granted its coupons itself, and nothing has happened to their campaigns since.
local function isUndisturbed(hold)
  local list = hold.fresh and not hold.broken and under(hold) or {}
  for _, coupon in ipairs(list) do
    if coupon.state ~= 'p' or tonumber(coupon.rank) ~= coupon.campaign.issued then return false end
  end
  return #list == #hold.gens
end

return { isUndisturbed = isUndisturbed, under = under, clear = clear, takeBack = takeBack }
