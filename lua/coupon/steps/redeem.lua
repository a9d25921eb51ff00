-- redeem: spends a coupon on an order, or takes that order's redemption back.
--
-- Arguments  undo; keys, of the code; order; user, whose the coupon must be, or ''; receipt, or '';
--            author, of an undoing
-- Replies    ok or replayed, then the coupon as it is now
--            | not_found | key_reused | forbidden | conflict (pending) | revoked | already_redeemed | expired

local change = require 'coupon.change'
local context = require 'core.context'
local coupons = require 'coupon.coupons'
local reply = require 'core.reply'

local function redeem(coupon, order)
  local campaign = coupon.campaign
  if coupon.state == 'v' then return reply.refuse('revoked') end
  if coupon.state == 'r' and coupon.order == order then return nil end
  if coupon.state == 'r' then return reply.refuse('already_redeemed') end
  if campaign.expiresAt > 0 and context.now >= campaign.expiresAt then return reply.refuse('expired') end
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
    coupons.save(coupon, 'n', author)
  end
  -- A late repeat of the last undoing succeeds, and leaves alone whatever has happened since.
  if coupon.undone == order then return nil end
  if coupon.state == 'v' then return reply.refuse('revoked') end
  if coupon.state == 'r' then return reply.refuse('already_redeemed', 'the coupon is redeemed by another order') end
  return nil
end

local function run(args)
  return change(args.keys, args.receipt, function(coupon)
    if args.user ~= '' and args.user ~= coupon.user then
      return reply.refuse('forbidden', 'the coupon belongs to another user')
    end
    if coupon.state == 'p' then return reply.refuse('conflict', 'the coupon is pending') end
    if args.undo then return unredeem(coupon, args.order, args.author) end
    return redeem(coupon, args.order)
  end)
end

return { run = run }
