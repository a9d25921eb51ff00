-- renew: extends a lease to its full ttl. It never shortens one, as the reply may be lost.
--
-- Arguments  secret, of the lease; describe, to be given its record
-- Replies    ok, then the lease, and its record if asked | lease_lost | busy (during a grace: ask again)
--
-- It has no prefetch. A hold's record may be large, and the batch may end long before this call.

local context = require 'core.store.context'
local handoff = require 'lock.granting.handoff'
local leases = require 'lock.lease.leases'
local reply = require 'core.store.reply'

local function run(args)
  local lease = handoff.findRenewable(args.secret)
  if not lease then return handoff.refuseRenewal(args.secret) end
  -- A lease is read once in a batch, but each renewal of it checks all its keys.
  if lease.changed and lease.keys[2] then require('core.waiting.budget').exert(#lease.keys) end
  leases.setDeadline(lease, context.now + math.max(leases.timeLeft(lease), lease.ttl + 0))
  return reply.OK .. (args.describe and leases.describe or leases.view)(lease)
end

return { run = run }
