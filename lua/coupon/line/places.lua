-- Taking, keeping and giving up a place in the lines of campaigns.
--
-- A request has the fields of a waiter record that its caller chooses: caller, names, user,
-- receipt, codes, ttl, purpose, subject, reserveFor, waitlist and byShopper; and its waves, once it has had
-- a place. It also has its id, and the call's phase, wait and number. 'repeats' is set if an earlier
-- request with its receipt has pending coupons.

local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local holds = require 'coupon.line.holds'
local presence = require 'core.waiting.presence'
local queued_view = require 'core.gen.queued_view'
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local serving = require 'coupon.line.serving'
local text = require 'core.store.text'
local waiters = require 'coupon.line.waiters'

-- Returns the request of a call with the issue step's arguments.
local function requestOf(args, caller, ttl)
  return {
    id = args.receipt ~= '' and args.receipt or caller,
    caller = caller,
    names = args.names,
    user = args.user,
    receipt = args.receipt,
    codes = args.codes,
    ttl = ttl,
    phase = args.phase,
    wait = args.wait,
    number = args.number or '',
    purpose = '',
    subject = '',
    reserveFor = '',
  }
end

local function queued(waiter, list, request)
  presence.enrol()
  local lapsesAt = context.now
  for _, campaign in ipairs(list) do
    serving.watch(campaign.gen)
    lapsesAt = math.max(lapsesAt, campaign.heldUntil)
  end
  -- Only the caller that has the place is woken, and only when its turn comes.
  local mustPoll = waiter.caller ~= request.caller or request.repeats == true
  return queued_view.encode(text.digits(waiters.placeOf(waiter)), waiters.numberOf(waiter), '',
    text.digits(lapsesAt - context.now + 1), text.flag(mustPoll))
end

-- Returns the reply that has a caller who has its hold already ask again soon.
local function stayFirst(request)
  presence.enrol()
  return queued_view.encode('1', request.number, '', '1', '1')
end

local function deadlineOf(request)
  return context.now + request.wait + (request.ttl > 0 and context.LEEWAY or 0)
end

local function wavesNow(list)
  for _, campaign in ipairs(list) do
    if campaign.waveCount > 0 then return require('coupon.campaign.waves').numbersNow(list) end
  end
  return {}
end

-- Puts a request in its lines, unless it will not wait. Returns the reply.
local function take(request, list, blocker)
  if request.wait == 0 then return rules.refuseBusy(blocker) end
  if guard.full then return reply.FULL end
  request.channel = context.channel
  request.deadline = deadlineOf(request)
  request.waves = request.waves or wavesNow(list)
  waiters.add(request, list)
  return queued(request, list, request)
end

-- A retry with the same idempotency key replaces the first caller in the line, and sets a new
-- deadline. If that passes, both get 'busy'.
local function takeOver(waiter, request)
  require('core.waiting.wakes').send(waiter.channel, waiter.caller)
  waiter.takenOver = true
  waiter.caller = request.caller
  waiter.channel = context.channel
  waiter.codes = request.codes
  waiter.ttl = request.ttl
end

local function isSame(waiter, request)
  local isSameList = waiter.waitlist == (request.waitlist or false)
  return waiter.names == request.names and waiter.reserveFor == request.reserveFor and isSameList
end

-- Answers a request that already has a place. Returns nil if it has none, or has just lost it
-- without an outcome, in which case it arrives again.
local function keep(request)
  local waiter = waiters.find(request.id)
  if not waiter then return nil end
  local list, refusal = serving.campaignsOf(waiter)
  local arriving = request.phase == 'arrive'
  local leaving = request.phase == 'leave' or request.phase == 'abandon' or request.wait == 0

  if not refusal and waiter.deadline > context.now then
    if not isSame(waiter, request) then return reply.refuse('key_reused') end
    -- Issue in the place of IssueWith would get the coupons without the work that was to come with them.
    -- Nor may a shopper and the backend decide each other's wait.
    local isSameKind = (waiter.ttl > 0) == (request.ttl > 0) and waiter.byShopper == (request.byShopper or false)
    if arriving and not isSameKind then
      return reply.refuse('conflict', 'a request of another kind is in line with this key')
    end
    if arriving then takeOver(waiter, request) end
    local own = waiter.caller == request.caller
    if not leaving then
      if arriving or own and waiter.ttl > 0 then
        waiter.deadline = deadlineOf(request)
        waiters.save(waiter)
      end
      return queued(waiter, list, request)
    end
    if not own then return reply.refuse('outcome_unknown', 'a retry with the same key is still in line') end
  end

  local own, wantsHold = waiter.caller == request.caller, waiter.ttl > 0
  local outcome = refusal
  if not outcome and (not wantsHold or own and leaving) then outcome = rules.refuseBusy(list[1]) end
  waiters.dismiss(waiter, not wantsHold and outcome)
  serving.advance(waiter.gens)
  return own and outcome or nil
end

-- Gives up a caller's place, if it has one.
local function leave(request)
  local waiter = waiters.find(request.id)
  if not waiter then return end
  if waiter.caller == request.caller then
    waiters.remove(waiter)
    serving.advance(waiter.gens)
  else
    -- A retry has taken the place over, and what this caller has won may be its answer too.
    require('core.waiting.wakes').send(waiter.channel, waiter.caller)
  end
end

-- Gives up a caller's place and its hold, if it has either.
local function giveUp(request)
  leave(request)
  local hold = holds.findLive(request.caller)
  if hold then serving.release(hold) end
end

return { requestOf = requestOf, stayFirst = stayFirst, take = take, keep = keep, leave = leave, giveUp = giveUp }
