-- Taking, keeping and giving up a request's place in the lines of campaigns. See coupon/line/requests.lua.

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local holds = require 'coupon.line.holds'
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local serving = require 'coupon.line.serving'
local wakes = require 'core.waiting.wakes'
local waiters = require 'coupon.line.waiters'

local places = {}

-- Ends a waiter's wait. Returns the reply if the request is that waiter's own and it has an outcome, or else nil.
local function dismiss(waiter, request, isLeaving)
  local list, outcome = serving.campaignsOf(waiter)
  local isOwn, wantsHold = waiter.caller == request.caller, waiter.ttl > 0
  if not outcome and (not wantsHold or isOwn and isLeaving) then outcome = rules.refuseBusy(list[1]) end
  waiters.dismiss(waiter, not wantsHold and outcome)
  serving.advance(waiter.gens)
  return isOwn and outcome or nil
end

local function asksTheSame(waiter, request)
  local isSameList = waiter.waitlist == (request.waitlist or false)
  return waiter.names == request.names and waiter.reserveFor == request.reserveFor and isSameList
end

-- Returns the waiter under a request's id if it can still be served. Otherwise returns nil, and perhaps the reply.
local function findLive(request, isLeaving)
  local waiter = waiters.find(request.id)
  if not waiter then return nil end
  if not serving.campaignsOf(waiter) or waiter.deadline <= context.now then
    return nil, dismiss(waiter, request, isLeaving)
  end
  if not asksTheSame(waiter, request) then return nil, reply.refuse('key_reused') end
  return waiter
end

local function leaveUnlessTakenOver(waiter, request)
  if waiter.caller == request.caller then return dismiss(waiter, request, true) end
  return reply.refuse('outcome_unknown', 'a retry with the same key is still in line')
end

-- A retry with the same idempotency key replaces the first caller in the line, and sets a new
-- deadline. If that passes, both get 'busy'. Returns a refusal, or nil.
local function takeOver(waiter, request)
  -- Issue in the place of IssueWith would get the coupons without the work that was to come with them.
  -- Nor may a shopper and the backend decide each other's wait.
  local isSameKind = (waiter.ttl > 0) == (request.ttl > 0) and waiter.byShopper == (request.byShopper or false)
  if not isSameKind then return reply.refuse('conflict', 'a request of another kind is in line with this key') end
  wakes.send(waiter.channel, waiter.caller)
  waiter.takenOver = true
  waiter.caller = request.caller
  waiter.channel = context.channel
  waiter.codes = request.codes
  waiter.ttl = request.ttl
  return nil
end

-- Returns nil and the waiter if a request has a place and stays in it; or the reply if its wait is over. Returns
-- nothing if it has no place, or has just lost it without an outcome, in which case it arrives again.
function places.keep(request, isArrival)
  local waiter, outcome = findLive(request, request.wait == 0)
  if not waiter then return outcome end
  local refusal = isArrival and takeOver(waiter, request)
  if refusal then return refusal end
  if request.wait == 0 then return leaveUnlessTakenOver(waiter, request) end
  return nil, waiter
end

-- Ends a request's wait. Returns the reply, or nil if it had no place.
function places.endWait(request)
  local waiter, outcome = findLive(request, true)
  if not waiter then return outcome end
  return leaveUnlessTakenOver(waiter, request)
end

-- Returns a refusal if a request that has no place, and finds a campaign in its way, will not or cannot take one.
function places.refusalToWait(request, blocker)
  if request.wait == 0 then return rules.refuseBusy(blocker) end
  return guard.full and reply.FULL or nil
end

local function wavesNow(list)
  for _, campaign in ipairs(list) do
    if campaign.waveCount > 0 then return require('coupon.campaign.waves').numbersNow(list) end
  end
  return {}
end

-- Is the 'enqueue' of core/waiting/queued.lua. 'waiter' is the one that places.keep returned, if any.
function places.enqueue(request, deadline, waiter, isArrival)
  local list = campaigns.findAll(request.names)
  if not waiter then
    waiter = waiters.add(request, list, deadline, request.waves or wavesNow(list))
  elseif isArrival then
    waiter.deadline = deadline
    waiters.save(waiter)
  end
  local heldUntil = context.now
  for _, campaign in ipairs(list) do
    serving.watch(campaign.gen)
    heldUntil = math.max(heldUntil, campaign.heldUntil)
  end
  return {
    position = waiters.placeOf(waiter),
    number = waiters.numberOf(waiter),
    key = request.receipt,
    dueIn = heldUntil - context.now + 1,
    -- Only the caller that has the place is woken, and only when its turn comes.
    mustPoll = waiter.caller ~= request.caller or request.repeats == true,
  }
end

-- Gives up a caller's place, if it has one, and leaves no outcome.
function places.leave(request)
  local waiter = waiters.find(request.id)
  if not waiter then return end
  if waiter.caller == request.caller then
    serving.remove(waiter)
  else
    -- A retry has taken the place over, and what this caller has won may be its answer too.
    wakes.send(waiter.channel, waiter.caller)
  end
end

-- Gives up a caller's place and its hold, if it has either.
function places.giveUp(request)
  places.leave(request)
  local hold = holds.findLive(request.caller)
  if hold then serving.release(hold) end
end

return places
