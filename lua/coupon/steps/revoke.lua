-- revoke: ends an issued or pending coupon. Its code is never handed out again.
--
-- Arguments  keys, of the code; restock, to give a unit of stock back; restoreLimit, to give the
--            user's allowance back; receipt, or ''; author
-- Replies    ok or replayed, then the coupon | not_found | key_reused | invalid | already_redeemed

local change = require 'coupon.change'
local context = require 'core.context'
local coupons = require 'coupon.coupons'
local pending = require 'coupon.pending'
local reply = require 'core.reply'
local users = require 'coupon.users'

local function revoke(coupon, args)
  local campaign = coupon.campaign
  if args.restock and campaign.pool then
    return reply.refuse('invalid', "restock does not apply: a pool's stock is its codes", 'restock')
  end
  if coupon.state == 'v' then return nil end
  if coupon.state == 'r' then
    return reply.refuse('already_redeemed', 'a redeemed coupon cannot be revoked; unredeem it first')
  end

  if coupon.state == 'p' then pending.clear(coupon) end
  coupon.state = 'v'
  coupon.changedAt = context.nowText
  campaign.revoked = campaign.revoked + 1
  if args.restock then
    campaign.restocked = campaign.restocked + 1
    coupon.returned = 's'
  end
  if args.restoreLimit then
    local used, latest = users.usage(coupon.user, coupon.gen)
    users.setUsage(coupon.user, coupon.gen, used - 1, latest)
    coupon.returned = coupon.returned .. 'l'
  end
  coupons.save(coupon, 'v', args.author)
  return nil
end

local function run(args)
  return change(args.keys, args.receipt, function(coupon) return revoke(coupon, args) end)
end

return { run = run }
