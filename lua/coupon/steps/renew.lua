-- renew: extends a hold to its full ttl. It never shortens one, as the reply may be lost.
--
-- Arguments  secret, of the hold
-- Replies    ok, then the hold, then its first campaign's name | lease_lost

local context = require 'core.store.context'
local holds = require 'coupon.line.holds'
local reply = require 'core.store.reply'

local function run(args)
  local hold = holds.findLive(args.secret)
  if not hold or hold.broken then return reply.refuse('lease_lost') end
  holds.save(hold, math.max(hold.deadline, context.now + hold.ttl))
  return reply.OK .. holds.view(hold) .. PART .. hold.campaigns[1].name
end

return { run = run }
