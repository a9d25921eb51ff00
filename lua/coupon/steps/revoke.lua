-- revoke: ends an issued or pending coupon. Its code is never handed out again. Revoking it
-- again gives back whatever is asked for that has not been yet.
--
-- Arguments  keys, of the code; restock, to give a unit of stock back; restoreLimit, to give the
--            user's allowance back; receipt, or ''; author
-- Replies    ok or replayed, then the coupon | not_found | key_reused | invalid | already_redeemed

local change = require 'coupon.issuing.change'
local revoking = require 'coupon.issuing.revoking'

local function run(args)
  return change.once(args, revoking.revoke)
end

return { run = run }
