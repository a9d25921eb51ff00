-- redeem: spends a coupon on an order, or takes that order's redemption back.
--
-- Arguments  undo; keys, of the code; order; user, whose the coupon must be, or ''; receipt, or '';
--            author, of an undoing
-- Replies    ok or replayed, then the coupon as it is now
--            | not_found | key_reused | forbidden | revoked | already_redeemed | expired
--            | conflict (it is pending, or this receipt's redemption has been undone)

local change = require 'coupon.issuing.change'
local context = require 'core.store.context'
local coupons = require 'coupon.issuing.coupons'
local reply = require 'core.store.reply'

local function redeem(coupon, order)
  local campaign = coupon.campaign
  if coupon.state == 'v' then return reply.refuse('revoked') end
  if coupon.state == 'r' and coupon.order == order then return nil end
  if coupon.state == 'r' then return reply.refuse('already_redeemed') end
  if coupons.hasExpired(coupon) then return reply.refuse('expired') end
  coupon.state = 'r'
  coupon.order = order
  coupon.changedAt = context.nowText
  campaign.redeemed = campaign.redeemed + 1
  coupons.save(coupon, 'r')
  return nil
end

local function unredeem(coupon, order, author)
  if coupon.state == 'r' and coupon.order == order then
    coupon.state = 'i'
    coupon.order = ''
    coupon.undone = order
    coupon.changedAt = context.nowText
    coupon.campaign.redeemed = coupon.campaign.redeemed - 1
    require('coupon.feed.history').noteReversal(coupon.campaign, require('coupon.feed.events').nextNumber())
    coupons.save(coupon, 'n', author)
  end
  -- A late repeat of the last undoing succeeds, and leaves alone whatever has happened since.
  if coupon.undone == order then return nil end
  if coupon.state == 'v' then return reply.refuse('revoked') end
  if coupon.state == 'r' then return reply.refuse('already_redeemed', 'the coupon is redeemed by another order') end
  return nil
end

-- A success would tell the caller that the order has the coupon.
local function refusalIfUndone(coupon, args)
  if args.undo or coupon.state == 'r' and coupon.order == args.order then return nil end
  return reply.refuse('conflict', 'the redemption that this key made has been undone; use a new key to redeem again')
end

local function apply(coupon, args)
  if args.user ~= '' and args.user ~= coupon.user then
    return reply.refuse('forbidden', 'the coupon belongs to another user')
  end
  if coupon.state == 'p' then return reply.refuse('conflict', 'the coupon is pending') end
  if args.undo then return unredeem(coupon, args.order, args.author) end
  return redeem(coupon, args.order)
end

local function run(args)
  return change.once(args, apply, refusalIfUndone)
end

return { run = run }
