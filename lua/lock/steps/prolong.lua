-- prolong: renews every lease in a bundle.
--
-- Arguments  bundle, its id; joins and releases, as for join; ttl, of its leases
-- Replies    ok | conflict (the bundle has ended)

local bundles = require 'lock.lease.bundles'
local reply = require 'core.store.reply'

local function run(args)
  return bundles.prolong(args.bundle, args, args.ttl) and 'ok' or reply.refuse('conflict')
end

return { run = run }
