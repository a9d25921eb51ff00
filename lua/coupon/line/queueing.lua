-- The calls that may have to wait their turn: for coupons, or for a hold.

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local holds = require 'coupon.line.holds'
local places = require 'coupon.line.places'
local replay = require 'coupon.issuing.replay'
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local serving = require 'coupon.line.serving'
local waiters = require 'coupon.line.waiters'

-- Returns a refusal if an arriving request names a campaign that its caller may not use.
local function refusalIfForbidden(args)
  if args.phase ~= 'arrive' or not args.publicOnly then return nil end
  return require('coupon.issuing.shoppers').refusalToIssue(args)
end

-- Judges a request for coupons as an arrival, which one that has lost its place is again. Returns a refusal, or nil.
local function admit(list, request, args)
  local forbidden = args.publicOnly and args.phase ~= 'arrive' and require('coupon.issuing.shoppers').refusalToIssue(args)
  if forbidden then return forbidden end
  if not request.repeats then return rules.refusalIfClosed(list) end
  if not rules.areOpen(list) then request.waves = { rules.NOT_ADMITTED } end
  return nil
end

-- Answers a request that wants no hold, and that no earlier one's outcome answers. 'vet' is shown its
-- campaigns if it is judged as an arrival, and may return a refusal.
local function queueOrServe(request, vet)
  local list, notFound = campaigns.findAll(request.names)
  local outcome = places.keep(request)
  if outcome then return outcome end
  if request.phase ~= 'arrive' then
    if request.receipt == '' then return reply.refuse('outcome_unknown', 'the request left its line unseen') end
    outcome = waiters.outcomeFor(request.receipt)
    if outcome then return outcome end
    if request.phase ~= 'poll' then return notFound or rules.refuseBusy(campaigns.firstContended(list) or list[1]) end
  end

  if notFound then return notFound end
  local refusal = vet(list, request)
  if refusal then return refusal end
  local blocker = serving.blockerOf(list, request)
  if blocker then return places.take(request, list, blocker) end
  return serving.serve(list, request)
end

-- Answers a call of the issue step, in any phase and whatever is in its way.
local function issue(args)
  local forbidden = refusalIfForbidden(args)
  if forbidden then return forbidden end
  local request = places.requestOf(args, args.codes, 0)
  request.byShopper = args.publicOnly
  local list = campaigns.findAll(request.names)
  local blocker = list and serving.catchUp(list)
  local outcome = request.phase ~= 'arrive' and waiters.outcomeFor(request.caller)
  if outcome then return outcome end

  -- A retry of a pending coupon waits for the hold that it is pending under.
  local earlier, reused = replay.won(request.receipt, request.names, request.byShopper)
  if reused or earlier and not (blocker and replay.anyPending(earlier)) then
    places.giveUp(request)
    return reused or (replay.replayOrGrant(list, request, 'i'))
  end

  request.repeats = earlier ~= nil
  return queueOrServe(request, function() return admit(list, request, args) end)
end

-- Answers a request to reserve or confirm in the same way. 'replayOf' returns the reply if it needs no turn.
local function awaitTurn(request, replayOf, vet)
  local list = campaigns.findAll(request.names)
  if list then serving.catchUp(list) end
  local outcome = request.phase ~= 'arrive' and waiters.outcomeFor(request.caller)
  if outcome then return outcome end
  outcome = replayOf(request)
  if not outcome then return queueOrServe(request, vet) end
  places.leave(request)
  return outcome
end

-- Returns the waves in which a request for a hold took its place, or nil if it has had none. It is granted its
-- coupons after it has left the line, and may have lost its place and kept only its number.
local function wavesOfArrival(request, list)
  local waiter = waiters.find(request.id)
  if waiter and waiter.caller == request.caller then return waiter.waves end
  return list and waiters.positionsIn(request.number, list) and waiters.wavesIn(request.number)
end

-- Returns the hold that a request asks for, or nil and the reply. 'vet', if given, is shown the
-- campaigns of a request that is about to take a hold or a place, and may return a refusal.
local function awaitHold(request, vet)
  local leaving = request.phase == 'leave'
  local list, notFound = campaigns.findAll(request.names)
  local blocker = list and serving.catchUp(list)
  request.waves = wavesOfArrival(request, list)

  -- The hold comes first: since it was handed over, a retry may have taken the place over.
  local hold = holds.findLive(request.caller)
  if hold then places.leave(request) end
  if not hold then
    local outcome = places.keep(request)
    if outcome then return nil, outcome end
  elseif hold.broken or leaving then
    serving.release(hold)
    if not leaving then return nil, notFound or reply.refuse('not_found', 'a campaign was deleted during the wait') end
  else
    holds.save(hold, context.now + request.ttl)
    return hold
  end

  if notFound then return nil, notFound end
  if leaving then return nil, rules.refuseBusy(blocker or list[1]) end
  -- One that has lost its place was judged when it arrived.
  local refusal = vet and not waiters.positionsIn(request.number, list) and vet(list)
  if refusal then return nil, refusal end
  blocker = serving.blockerOf(list, request)
  if blocker then return nil, places.take(request, list, blocker) end
  if guard.full then return nil, reply.FULL end
  return holds.take(request.caller, list, request.ttl, context.now + request.ttl)
end

return {
  refusalIfForbidden = refusalIfForbidden,
  admit = admit,
  issue = issue,
  awaitTurn = awaitTurn,
  awaitHold = awaitHold,
}
