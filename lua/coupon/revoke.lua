-- revoke: ends an issued or pending coupon. Its code is never handed out again.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  the code's key; 1 to return a unit of stock; 1 to return the user's allowance; receipt
-- Replies    ok or replayed, then the coupon | not_found | key_reused | invalid | already_redeemed

define('revoke', 4, function(key, restock, restore, receipt)
  return onceForCoupon(key, receipt, function(r)
    local c = r.campaign
    if restock == '1' and c.pool == 1 then return refuse('invalid', "restock does not apply: a pool's stock is its codes", 'restock') end
    if r.state == 'v' then return end
    if r.state == 'r' then return refuse('already_redeemed', 'a redeemed coupon cannot be revoked; unredeem it first') end
    if r.state == 'p' then endPending(r) end
    r.state, r.changedAt, c.revoked = 'v', nowText, c.revoked + 1
    if restock == '1' then r.returned, c.restocked = 's', c.restocked + 1 end
    if restore == '1' then
      local used, latest = usage(get(users, r.user), c)
      setUsage(r.user, c, used - 1, latest)
      r.returned = r.returned .. 'l'
    end
    record('v', r)
  end)
end)
