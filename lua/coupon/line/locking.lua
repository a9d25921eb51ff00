-- The wait of a request for a hold. The hold is handed to it at its turn, and its caller has to collect it.
-- The lock and prepare steps make their queues of core/waiting/phases.lua from these functions.

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local holds = require 'coupon.line.holds'
local places = require 'coupon.line.places'
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local serving = require 'coupon.line.serving'
local waiters = require 'coupon.line.waiters'

local locking = {}

-- Returns the waves in which a request took its place, or nil if it has had none. It is granted its
-- coupons after it has left the line, and may have lost its place and kept only its number.
local function wavesOfArrival(request, list)
  local waiter = waiters.find(request.id)
  if waiter and waiter.caller == request.caller then return waiter.waves end
  return list and waiters.positionsIn(request.number, list) and waiters.wavesIn(request.number)
end

-- Returns the hold that a caller has been handed, or nil. One that has a hold leaves the line. This comes before
-- looking at its place: since the hold was handed over, a retry may have taken the place over.
local function collect(request)
  local hold = holds.findLive(request.caller)
  if hold then places.leave(request) end
  return hold
end

function locking.leave(request)
  local list, notFound = campaigns.findAll(request.names)
  local blocker = list and serving.catchUp(list)
  local hold = collect(request)
  if hold then serving.release(hold) end
  local outcome = not hold and places.endWait(request)
  return outcome or notFound or rules.refuseBusy(blocker or list[1])
end

-- Returns the hold that a request asks for; or else nil, and then what a queue's 'take' returns. 'vet', if given, is
-- shown the campaigns of a request that is about to take a hold or a place, and may return a refusal.
function locking.take(request, isArrival, vet)
  local list, notFound = campaigns.findAll(request.names)
  if list then serving.catchUp(list) end
  request.waves = wavesOfArrival(request, list)

  local hold = collect(request)
  if hold and hold.broken then
    serving.release(hold)
    return nil, notFound or reply.refuse('not_found', 'a campaign was deleted during the wait')
  end
  if hold then
    holds.save(hold, context.now + request.ttl)
    return hold
  end
  local outcome, waiter = places.keep(request, isArrival)
  if outcome or waiter then return nil, outcome, waiter end

  if notFound then return nil, notFound end
  -- One that has lost its place was judged when it arrived.
  local refusal = vet and not waiters.positionsIn(request.number, list) and vet(list)
  if refusal then return nil, refusal end
  local blocker = serving.blockerOf(list, request)
  if blocker then return nil, places.refusalToWait(request, blocker) end
  if guard.full then return nil, reply.FULL end
  return holds.take(request.caller, list, request.ttl, context.now + request.ttl)
end

return locking
