-- Revoking a coupon.

local context = require 'core.store.context'
local coupons = require 'coupon.issuing.coupons'
local events = require 'coupon.feed.events'
local history = require 'coupon.feed.history'
local pending = require 'coupon.issuing.pending'
local reply = require 'core.store.reply'
local users = require 'coupon.issuing.users'

local function hasReturned(coupon, letter)
  return string.find(coupon.returned, letter, 1, true) ~= nil
end

-- Returns nil or a refusal. 'args' has the restock, restoreLimit and author of the revoke step.
local function revoke(coupon, args)
  local campaign = coupon.campaign
  if args.restock and campaign.pool then
    return reply.refuse('invalid', "restock does not apply: a pool's stock is its codes", 'restock')
  end
  if coupon.state == 'r' then
    return reply.refuse('already_redeemed', 'a redeemed coupon cannot be revoked; unredeem it first')
  end
  local restocks = args.restock and not hasReturned(coupon, 's')
  local restores = args.restoreLimit and not hasReturned(coupon, 'l')
  if coupon.state == 'v' and not restocks and not restores then return nil end

  if coupon.state == 'p' then pending.clear(coupon) end
  if coupon.state ~= 'v' then
    coupon.state = 'v'
    coupon.changedAt = context.nowText
    campaign.revoked = campaign.revoked + 1
  end
  if restocks then
    campaign.restocked = campaign.restocked + 1
    if coupon.wave ~= '' then require('coupon.campaign.waves').giveBack(campaign, coupon.wave) end
    coupon.returned = 's' .. coupon.returned
  end
  if restores then
    users.refund(coupon.user, coupon.gen, coupon.wave)
    coupon.returned = coupon.returned .. 'l'
  end
  history.noteReversal(campaign, events.nextNumber())
  coupons.save(coupon, 'v', args.author)
  return nil
end

return { revoke = revoke }
