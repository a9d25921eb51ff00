-- renew: extends a lease to its full ttl. It never shortens one, as the reply may be lost.
--
-- Arguments  secret, of the lease
-- Replies    ok, then the lease | lease_lost

local context = require 'core.context'
local handoff = require 'lock.handoff'
local hash = require 'core.hash'
local leases = require 'lock.leases'
local main = require('core.scope').main
local reply = require 'core.reply'

local function prefetch(args)
  hash.want(main, 'l' .. args.secret)
end

local function run(args)
  local lease = handoff.findRenewable(args.secret)
  if not lease then return reply.refuse('lease_lost') end
  leases.setDeadline(lease, context.now + math.max(leases.timeLeft(lease), lease.ttl + 0))
  return reply.OK .. leases.view(lease)
end

return { prefetch = prefetch, run = run }
