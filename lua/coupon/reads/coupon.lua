-- coupon: finds a granted coupon by its code.
--
-- Arguments  key, of the code
-- Replies    ok, then the coupon | not_found

local coupons = require 'coupon.coupons'
local reply = require 'core.reply'

local function run(args)
  local coupon, notFound = coupons.findGranted(args.key)
  if not coupon then return notFound end
  return reply.OK .. coupons.view(coupon)
end

return { run = run }
