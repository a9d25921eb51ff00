-- Changes a granted coupon, at most once for a receipt, and returns the reply. 'apply' is given the
-- coupon, and may return a refusal, which does not spend the receipt. 'vetReplay', if given, may likewise
-- refuse a repeat.

local coupons = require 'coupon.issuing.coupons'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'

-- Returns the gen of the coupon that a receipt has changed; or nil, and perhaps a refusal.
local function recall(receipt, coupon)
  if receipt == '' then return nil end
  -- In formats 1 and 2, a receipt is stored under that gen.
  local underGen = receipts.scoped(coupon.gen, receipt)
  receipts.want((receipts.digests(underGen)))
  local gen, reused = receipts.recall(receipt)
  if gen or reused then return gen, reused end
  local earlier, reusedUnderGen = receipts.recall(underGen)
  return earlier and coupon.gen, reusedUnderGen
end

return function(keys, receipt, apply, vetReplay)
  local coupon, notFound = coupons.findGranted(keys)
  if not coupon then return notFound end
  local gen, reused = recall(receipt, coupon)
  -- The code has been imported again, and this coupon may be someone else's.
  if gen and gen ~= coupon.gen then
    return reply.refuse('not_found', 'the coupon that this key changed was deleted with its campaign')
  end
  if gen then return vetReplay and vetReplay(coupon) or reply.REPLAYED .. coupons.described(coupon) end
  local refusal = reused or apply(coupon)
  if refusal then return refusal end
  receipts.remember(receipt, coupon.gen)
  return reply.OK .. coupons.described(coupon)
end
