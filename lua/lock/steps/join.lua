-- join: renews a lease, and puts it in a bundle that is renewed with it.
--
-- Arguments  secret, of the lease; bundle, its id; joins and releases, how many of each have been answered
--            for that bundle's leases
-- Replies    ok | lease_lost | conflict (the bundle has ended) | busy (as for renew)

local bundles = require 'lock.lease.bundles'
local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local main = require('core.store.scope').main
local reply = require 'core.store.reply'

local function prefetch(args)
  hash.want(main, 'l' .. args.secret)
end

local function run(args)
  local lease = handoff.findRenewable(args.secret)
  if not lease then return handoff.refuseRenewal(args.secret) end
  if not bundles.join(args.bundle, args, lease.ttl + 0) then return reply.refuse('conflict') end
  leases.setDeadline(lease, args.bundle + 0, 'b' .. args.bundle)
  return 'ok'
end

return { prefetch = prefetch, run = run }
