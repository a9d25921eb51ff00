-- Changing a granted coupon under an idempotency key. The receipt keeps the coupon's gen.

local coupons = require 'coupon.issuing.coupons'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'

-- Changes the coupon that args.keys lead to, at most once for args.receipt, and returns the reply.
-- apply(coupon, args) may return a refusal. vetReplay(coupon, args), if given, may likewise refuse a repeat.
local function once(args, apply, vetReplay)
  local coupon, notFound = coupons.findGranted(args.keys)
  if not coupon then return notFound end

  local function change()
    local refusal = apply(coupon, args)
    if refusal then return refusal end
    return reply.OK .. coupons.described(coupon), coupon.gen
  end

  local function replay(gen)
    -- The code has been imported again, and this coupon may be someone else's.
    if gen ~= coupon.gen then
      return reply.refuse('not_found', 'the coupon that this key changed was deleted with its campaign')
    end
    return vetReplay and vetReplay(coupon, args) or reply.REPLAYED .. coupons.described(coupon)
  end

  return receipts.once(args.receipt, change, args, replay)
end

return { once = once }
