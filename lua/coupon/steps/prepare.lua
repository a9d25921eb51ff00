-- prepare: the first half of IssueWith. It takes a request's campaign locks and grants its coupons
-- as pending, or finds those that an earlier attempt left pending.
--
-- Arguments  phase, names, wait, publicOnly, user, receipt and codes, as for issue;
--            secret, of the hold; ttl, of the hold; number, from an earlier reply, or ''
-- Replies    ok, then the hold, then each coupon | replayed, then each coupon (done, or one is revoked)
--            | queued | ok alone (abandoned) | the refusals of issue

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local coupons = require 'coupon.issuing.coupons'
local expiring = require 'core.store.expiring'
local holds = require 'coupon.line.holds'
local locking = require 'coupon.line.locking'
local pending = require 'coupon.issuing.pending'
local phases = require 'core.waiting.phases'
local places = require 'coupon.line.places'
local replay = require 'coupon.issuing.replay'
local reply = require 'core.store.reply'
local requests = require 'coupon.line.requests'
local rules = require 'coupon.issuing.rules'
local serving = require 'coupon.line.serving'
local text = require 'core.store.text'
local waiters = require 'coupon.line.waiters'

-- Reports whether the coupons that an earlier attempt won still wait for their work.
-- It must not run for a revoked one.
local function isUnfinished(earlier)
  return replay.anyPending(earlier) and not replay.anyRevoked(earlier)
end

-- Returns a list of one field of the coupons, without those that ended with their campaigns.
local function ofSurvivors(earlier, fieldOf)
  local values = {}
  for _, coupon in ipairs(earlier) do
    if not coupon.isStandIn then values[#values + 1] = fieldOf(coupon) end
  end
  return values
end

local function keyOf(coupon) return coupon.key end
local function campaignNameOf(coupon) return coupon.campaign.name end

-- The expiring field 'u<receipt>' names the caller whose hold lapsed before it heard of its grant. It is SHARED once
-- another caller has had those coupons, whose work may have been committed. That outlasts the lapsed hold's record,
-- so the first caller cannot come after it.
local SHARED = '*'

-- It has the gens too, as the same key can win again in a campaign that is deleted and made again.
local function nameOf(hold)
  return hold.secret .. LIST .. table.concat(hold.gens, LIST)
end

local function noteUnheard(receipt, hold)
  if not expiring.get('u' .. receipt) then expiring.put('u' .. receipt, nameOf(hold), context.now + context.LEEWAY) end
end

-- Notes that a caller takes over pending coupons. Reports whether no work can have begun for them.
local function adopt(receipt, hold)
  if expiring.get('u' .. receipt) == nameOf(hold) then return true end
  expiring.put('u' .. receipt, SHARED, context.now + 2 * context.LEEWAY)
  return false
end

-- Gives a new hold its coupons. Returns nil, or the reply if there are none for it.
local function fill(hold, request, names)
  -- Getting the hold may have served the line, so the receipt is read afresh.
  local earlier = replay.won(request.receipt, names)
  if earlier and replay.anyPending(earlier) then
    hold.keys = ofSurvivors(earlier, keyOf)
    hold.fresh = adopt(request.receipt, hold)
  elseif #hold.gens < #text.split(names, LIST) and not earlier then
    -- It waited for the survivors of a deletion, and their coupons have been taken back since.
    local _, notFound = campaigns.findAll(names)
    return notFound or reply.refuse('not_found', 'a campaign was deleted during the wait')
  else
    request.names = names
    local outcome, keys = replay.replayOrGrant(hold.campaigns, request, 'p')
    if not keys then return outcome end
    hold.keys = keys
    hold.fresh = true
  end
  holds.save(hold, hold.deadline)
  return nil
end

-- Returns the caller's hold, or nil. One that has lapsed is taken up again if nobody has been served
-- since. Its caller is still asking, so its work has not begun, and its coupons can still be taken back.
local function ownHold(args)
  local hold = holds.find(args.secret)
  if not hold or hold.deadline > context.now then return hold end
  if pending.isUndisturbed(hold) then
    holds.save(hold, context.now + args.ttl)
    return hold
  end
  if hold.fresh then noteUnheard(args.receipt, hold) end
  return nil
end

-- A retry waits for the campaigns of the coupons that are left. Those change if one is deleted meanwhile, or if the
-- first attempt is undone. Reports whether the caller's place or hold is for others than it needs by now.
local function awaitsOthers(request, hold)
  if request.repeats and hold and hold.broken then return true end
  local waiter = waiters.find(request.id)
  return waiter ~= nil and waiter.caller == request.caller and waiter.names ~= request.names
end

-- Stands for the place of a caller that has its hold already, and has to ask again soon.
local FIRST_IN_LINE = {}

local function enqueue(request, deadline, waiter, isArrival)
  if waiter ~= FIRST_IN_LINE then return places.enqueue(request, deadline, waiter, isArrival) end
  return { position = 1, number = request.number, dueIn = 1, mustPoll = true }
end

local function replayCoupons(_, earlier)
  return reply.REPLAYED .. coupons.views(earlier)
end

-- Returns what a queue's 'take' does, for a caller that has its hold. 'unfinished' are an earlier attempt's coupons.
local function grantUnder(hold, request, args, unfinished)
  local isEmpty = #hold.keys == 0
  -- Very many reservations may have lapsed since the hold was handed over. The caller keeps it, and asks again.
  local behind = isEmpty and serving.firstBehind(hold.campaigns, request)
  if behind and args.wait > 0 then return nil, FIRST_IN_LINE end
  local outcome = behind and rules.refuseBusy(behind) or isEmpty and fill(hold, request, args.names)
  if outcome then
    serving.release(hold)
    return outcome
  end
  return reply.OK .. holds.view(hold) .. PART .. coupons.views(unfinished or pending.under(hold))
end

local function run(args)
  local forbidden = requests.refusalIfForbidden(args)
  if forbidden then return forbidden end
  local request = requests.new(args, args.secret, args.ttl)
  -- An earlier reply may have granted coupons and been lost. If the call ends now, its work never starts.
  local granted = ownHold(args)
  if granted and (granted.broken or phases.isEnding(request)) then
    require('coupon.issuing.takeback').takeBack(granted)
  end
  local earlier, reused = replay.won(args.receipt, args.names)
  local unfinished = earlier and isUnfinished(earlier) and earlier or nil
  request.repeats = unfinished ~= nil

  local function recall()
    return not unfinished and earlier or nil, reused
  end

  local function leave()
    if unfinished or awaitsOthers(request, granted) then places.giveUp(request) end
    -- They may be this call's own, granted in a reply that was lost, so 'busy' could be untrue.
    if unfinished then return reply.refuse('outcome_unknown', 'the coupons of this request are pending') end
    return locking.leave(request)
  end

  local function vet(list)
    return requests.admit(list, request, args)
  end

  local function take(_, isArrival)
    if unfinished then request.names = table.concat(ofSurvivors(unfinished, campaignNameOf), LIST) end
    if awaitsOthers(request, granted) then places.giveUp(request) end
    local hold, outcome, waiter = locking.take(request, isArrival, vet)
    if not hold then return outcome, waiter end
    return grantUnder(hold, request, args, unfinished)
  end

  local queue = {
    recall = recall,
    withdraw = places.giveUp,
    replay = replayCoupons,
    leave = leave,
    abandon = places.giveUp,
    take = take,
    enqueue = enqueue,
  }
  return phases.answer(queue, request)
end

return { run = run, refusalIfForbidden = requests.refusalIfForbidden }
