-- unlock: ends a hold, and serves those who wait behind it.
--
-- Arguments  secret, of the hold
-- Replies    ok | lease_lost (it had lapsed)

local holds = require 'coupon.line.holds'
local released = require 'core.idempotency.released'
local serving = require 'coupon.line.serving'

local function run(args)
  local hold = holds.findLive(args.secret)
  if not hold then return released.replyForEnded(args.secret) end
  serving.release(hold)
  released.note(args.secret)
  return 'ok'
end

return { run = run }
