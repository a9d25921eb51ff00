-- redeem: spends a coupon on an order, or with 'undo' takes that order's redemption back.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  'redeem' or 'undo'; the code's key; order; the user that it must belong to, or ''; receipt
-- Replies    ok or replayed, then the coupon as it is now
--            | not_found | key_reused | forbidden | conflict (pending) | revoked | already_redeemed | expired

local function redeem(r, order)
  if r.state == 'r' then return r.order ~= order and refuse('already_redeemed') end
  if r.campaign.expires > 0 and now >= r.campaign.expires then return refuse('expired') end
  r.state, r.order, r.changedAt, r.campaign.redeemed = 'r', order, nowText, r.campaign.redeemed + 1
  record('r', r)
end

local function unredeem(r, order)
  if r.state == 'r' and r.order == order then
    r.state, r.order, r.undone, r.changedAt, r.campaign.redeemed = 'i', '', order, nowText, r.campaign.redeemed - 1
    record('n', r)
  end
  -- A late repeat of the last undoing succeeds, and leaves a newer order's redemption alone.
  return r.state == 'r' and r.undone ~= order and refuse('already_redeemed', 'the coupon is redeemed by another order')
end

define('redeem', 5, function(verb, key, order, user, receipt)
  return onceForCoupon(key, receipt, function(r)
    if user ~= '' and user ~= r.user then return refuse('forbidden', 'the coupon belongs to another user') end
    if r.state == 'p' then return refuse('conflict', 'the coupon is pending') end
    if r.state == 'v' then return not (verb == 'undo' and r.undone == order) and refuse('revoked') end
    return (verb == 'undo' and unredeem or redeem)(r, order)
  end)
end)
