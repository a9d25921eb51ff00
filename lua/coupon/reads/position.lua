-- position: finds the request that waits in line under an idempotency key.
--
-- Arguments  receipt; publicOnly, to pass over a request that names any campaign which is not public
-- Replies    ok, then its place, where the first is 1 | not_found

local campaigns = require 'coupon.campaign.campaigns'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local waiters = require 'coupon.line.waiters'

local function maySee(waiter, publicOnly)
  local list = campaigns.findAll(waiter.names)
  for _, campaign in ipairs(list or {}) do
    if publicOnly and not campaign.public then return false end
  end
  return list ~= nil
end

local function run(args)
  local waiter = waiters.find(args.receipt)
  if waiter and maySee(waiter, args.publicOnly) then return reply.OK .. text.digits(waiters.placeOf(waiter)) end
  return reply.refuse('not_found', 'no request of this user is in line with this key')
end

return { run = run }
