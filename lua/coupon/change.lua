-- Changes a granted coupon, at most once for a receipt, and returns the reply. 'apply' is given the
-- coupon, and may return a refusal, which does not spend the receipt. 'vetReplay', if given, may likewise
-- refuse a repeat.

local coupons = require 'coupon.coupons'
local receipts = require 'core.receipts'
local reply = require 'core.reply'

return function(keys, receipt, apply, vetReplay)
  local coupon, notFound = coupons.findGranted(keys)
  if not coupon then return notFound end
  receipt = receipts.scoped(coupon.gen, receipt)
  local earlier, reused = receipts.recall(receipt)
  if earlier then return vetReplay and vetReplay(coupon) or reply.REPLAYED .. coupons.described(coupon) end
  local refusal = reused or apply(coupon)
  if refusal then return refusal end
  receipts.remember(receipt, '')
  return reply.OK .. coupons.described(coupon)
end
