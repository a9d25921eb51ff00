-- The wait of a request that wants no hold: one to issue, reserve or confirm. It is served at its turn whether or
-- not its caller is still there, and the outcome is left for that caller.

local campaigns = require 'coupon.campaign.campaigns'
local phases = require 'core.waiting.phases'
local places = require 'coupon.line.places'
local replay = require 'coupon.issuing.replay'
local reply = require 'core.store.reply'
local requests = require 'coupon.line.requests'
local rules = require 'coupon.issuing.rules'
local serving = require 'coupon.line.serving'
local waiters = require 'coupon.line.waiters'

local function ownOutcome(request)
  return waiters.outcomeFor(request.caller)
end

-- Returns the reply to a request that has had a place, and now has neither that nor an outcome of its own; or nil
-- if its receipt shows that it has won nothing.
local function outcomeOfLostPlace(request)
  if request.receipt == '' then return reply.refuse('outcome_unknown', 'the request left its line unseen') end
  return waiters.outcomeFor(request.receipt)
end

local function leave(request)
  local outcome = places.endWait(request) or outcomeOfLostPlace(request)
  if outcome then return outcome end
  local list, notFound = campaigns.findAll(request.names)
  return notFound or rules.refuseBusy(campaigns.firstContended(list) or list[1])
end

local function take(request, isArrival, vet)
  local outcome, waiter = places.keep(request, isArrival)
  if outcome or waiter then return outcome, waiter end
  outcome = not isArrival and outcomeOfLostPlace(request)
  if outcome then return outcome end

  local list, notFound = campaigns.findAll(request.names)
  local refusal = notFound or vet(list, request)
  if refusal then return refusal end
  local blocker = serving.blockerOf(list, request)
  if blocker then return places.refusalToWait(request, blocker) end
  return serving.serve(list, request)
end

-- Returns a queue of core/waiting/phases.lua. 'step' has that queue's recall, withdraw and replay; and 'vet', which
-- is shown the campaigns and a request that is judged as an arrival, and may return a refusal.
local function newQueue(step)
  return {
    isDurable = true,
    outcome = ownOutcome,
    recall = step.recall,
    withdraw = step.withdraw,
    replay = step.replay,
    leave = leave,
    abandon = leave,
    take = function(request, isArrival) return take(request, isArrival, step.vet) end,
    enqueue = places.enqueue,
  }
end

-- Answers a call of the issue step, in any phase and whatever is in its way.
local function issue(args)
  local forbidden = requests.refusalIfForbidden(args)
  if forbidden then return forbidden end
  local request = requests.new(args, args.codes, 0)
  request.byShopper = args.publicOnly
  local list = campaigns.findAll(request.names)
  local blocker = list and serving.catchUp(list)

  local function recall()
    local earlier, reused = replay.won(request.receipt, request.names, request.byShopper)
    -- A retry of a pending coupon waits for the hold that it is pending under.
    if earlier and blocker and replay.anyPending(earlier) then
      request.repeats = true
      return nil, reused
    end
    return earlier, reused
  end

  local queue = newQueue({
    recall = recall,
    withdraw = places.giveUp,
    replay = function() return (replay.replayOrGrant(list, request, 'i')) end,
    vet = function() return requests.admit(list, request, args) end,
  })
  return phases.answer(queue, request)
end

-- Answers a request to reserve or confirm in the same way. 'replayOf' returns the reply if it needs no turn.
local function awaitTurn(request, replayOf, vet)
  local list = campaigns.findAll(request.names)
  if list then serving.catchUp(list) end
  local queue = newQueue({
    recall = replayOf,
    withdraw = places.leave,
    replay = function(_, outcome) return outcome end,
    vet = vet,
  })
  return phases.answer(queue, request)
end

return { issue = issue, awaitTurn = awaitTurn }
