-- coupon: finds an issued coupon by its code.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  the code's key
-- Replies    ok, then the coupon | not_found

define('coupon', 1, function(key)
  local r = coupon(key)
  if not r or r.state == 'u' then return NO_COUPON end
  return OK .. couponView(r)
end)
