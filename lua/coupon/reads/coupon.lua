-- coupon: finds a granted coupon by its code.
--
-- Arguments  keys, that the code may have
-- Replies    ok, then the coupon | not_found

local coupons = require 'coupon.issuing.coupons'
local reply = require 'core.store.reply'

local function run(args)
  local coupon, notFound = coupons.findGranted(args.keys)
  if not coupon then return notFound end
  return reply.OK .. coupons.described(coupon)
end

return { run = run }
