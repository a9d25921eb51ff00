-- alive: checks a lease without renewing it.
--
-- Arguments  secret, of the lease
-- Replies    ok | lease_lost

local leases = require 'lock.leases'
local reply = require 'core.reply'

local function run(args)
  local lease = leases.find(args.secret)
  if lease and leases.timeLeft(lease) > 0 and not leases.isOrphaned(lease) then return 'ok' end
  return reply.refuse('lease_lost', 'the parent lease has ended')
end

return { run = run }
