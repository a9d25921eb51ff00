-- acquire: takes keys in order, queueing on the first that is busy.
--
-- Arguments  phase; secret, of the lease; keys, sorted; ttl; wait, the ms until it leaves or asks
--            again; number, from an earlier reply, or ''; owner; parent, its secret, or ''; receipt, or ''
-- Replies    ok or replayed, then the lease | queued, then its place
--            | busy | lock_order | lease_lost (the parent, or a replay) | key_reused | invalid | unavailable

local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local main = require('core.store.scope').main
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function prefetch(args)
  hash.want(main, 'l' .. args.secret)
  hash.want(main, 'k' .. args.keys)
end

local function busy(key)
  return reply.refuse('busy', '"' .. key .. '" is held or has a queue')
end

-- Returns why a new lease cannot have its i-th key, or wait for it; or nil.
local function refusalOfKey(lease, i, mayWait)
  local lock = locks.of(lease.keys[i])
  if locks.isFree(lock) then return nil end
  lock = handoff.refresh(lock.key)
  local weight, limit = leases.demand(lease, i)
  if not mayWait and not locks.admits(lock, weight, limit) then return busy(lock.key) end
  return nil
end

-- A lease that re-enters a key holds it just as its ancestor does, whatever it asked for.
local function reenter(lease, i, held)
  local lock = locks.of(lease.keys[i])
  if lease.terms then
    lease.terms.askedWeights[i] = lease.terms.weights[i]
    lease.terms.askedLimits[i] = text.digits(held.askedLimit)
    leases.holdAs(lease, i, held.weight, held.limit)
  end
  if held.weight == 0 then return handoff.addHolder(lock, lease, held.token) end
  require('lock.key.shares').reenter(lock, held.token, lease.secret, held.weight)
  handoff.addToken(lease, held.token)
end

-- Makes a new lease, which takes what it can. Returns it, or nil and a refusal.
local function arrive(args)
  local lease = {
    secret = args.secret,
    keys = text.split(args.keys, LIST),
    tokens = {},
    ancestors = '',
    marks = 'a',
    channel = context.channel,
    owner = args.owner,
    number = args.number,
    ttl = args.ttl,
    deadline = context.now + 1, -- live, until its reply sets the real one
    terms = args.newTerms and args.newTerms(),
  }
  local reentered, refusal = {}, nil
  if args.parent ~= '' then reentered, refusal = require('lock.granting.nest').place(lease, args.parent) end
  if refusal then return nil, refusal end
  for i = #reentered + 1, #lease.keys do
    refusal = refusalOfKey(lease, i, args.wait ~= '0')
    if refusal then return nil, refusal end
  end
  if guard.full then return nil, reply.FULL end

  leases.add(lease)
  if args.parent ~= '' then require('lock.nesting.family').join(lease) end
  for i, held in ipairs(reentered) do reenter(lease, i, held) end
  handoff.proceed(lease)
  return lease
end

-- Brings a waiter's lease up to date. Returns it, or nil if it was lost and has to start again.
local function catchUp(lease)
  local awaited = leases.awaitedKey(lease)
  if awaited then handoff.refresh(awaited) end
  if leases.isOrphaned(lease) or not leases.awaitedKey(lease) and not handoff.findRenewable(lease.secret) then
    handoff.endLease(lease, false)
    return nil
  end
  return lease
end

local function isWaiting(secret)
  local other = leases.find(secret)
  return other and leases.timeLeft(other) > 0
end

local function stayQueued(lease, args)
  local deadline = context.now + args.wait + context.LEEWAY
  require('core.waiting.presence').enrol()
  leases.setDeadline(lease, deadline, 'w')
  local lock = locks.of(leases.awaitedKey(lease))
  local position = args.phase == 'arrive' and lock.waiting or require('lock.key.queue').placeOf(lock, lease)
  local holder = lock.holders[1] and leases.find(lock.holders[1])
  local dueIn = holder and math.max(leases.timeLeft(holder), 0) or 0
  -- A share that the batch has not met may lapse sooner, so the wait is no longer than a heartbeat.
  if locks.isShared(lock) then dueIn = math.min(lock.shareDueIn or context.HEARTBEAT, context.HEARTBEAT) end
  local mustPoll = args.receipt ~= '' and require('core.waiting.duplicates')(args.receipt, args.secret, deadline, isWaiting)
  return require('core.gen.queued_view').encode(
    text.digits(position), lease.number, lease.deadline, text.digits(dueIn + 1), text.flag(mustPoll))
end

-- Answers a call that gives up, or whose receipt is already spent.
local function withdraw(lease, earlierSecret, reused)
  local awaited = lease and leases.awaitedKey(lease)
  -- A lease that has the receipt stays, as a retry may have collected it already.
  if lease and lease.secret ~= earlierSecret then handoff.endLease(lease, false) end
  handoff.handOff()
  if not earlierSecret then return reused or awaited and busy(awaited) or reply.refuse('busy') end
  local earlier = handoff.findRenewable(earlierSecret)
  if not earlier then return reply.refuse('lease_lost') end
  return reply.REPLAYED .. leases.view(earlier)
end

local function run(args)
  local lease = handoff.findLive(args.secret)
  local receipts = args.receipt ~= '' and require 'core.idempotency.receipts'
  local earlierSecret, refusal
  if receipts then earlierSecret, refusal = receipts.recall(args.receipt) end
  -- The caller that has spent the receipt asks again if the reply was lost, or slow. If its lease has been
  -- released since, a retry must have had it, and the receipt stands.
  if earlierSecret == args.secret and args.phase == 'poll' and not require('core.idempotency.released').isNoted(args.secret) then
    earlierSecret = nil
  end
  if earlierSecret or refusal or args.phase == 'leave' or args.phase == 'abandon' then
    return withdraw(lease, earlierSecret, refusal)
  end

  lease = lease and catchUp(lease)
  if not lease then lease, refusal = arrive(args) end
  if refusal then return refusal end
  if leases.awaitedKey(lease) then return stayQueued(lease, args) end
  -- Its caller has not had the lease until this reply, so a second one starts its time again.
  if leases.isBounded(lease) then lease.terms.began = context.now end
  leases.setDeadline(lease, context.now + lease.ttl)
  if receipts then receipts.remember(args.receipt, args.secret) end
  return reply.OK .. leases.view(lease)
end

return { prefetch = prefetch, run = run }
