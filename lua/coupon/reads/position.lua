-- position: finds the request that waits in line under an idempotency key.
--
-- Arguments  receipt
-- Replies    ok, then its place, where the first is 1 | not_found

local reply = require 'core.reply'
local text = require 'core.text'
local waiters = require 'coupon.waiters'

local function run(args)
  local waiter = waiters.find(args.receipt)
  if not waiter then return reply.refuse('not_found', 'no request of this user is in line with this key') end
  return reply.OK .. text.digits(waiters.placeOf(waiter))
end

return { run = run }
