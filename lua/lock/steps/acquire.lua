-- acquire: takes keys in order, queueing on the first that is busy.
--
-- Arguments  phase; secret, of the lease; keys, sorted; ttl; wait, the ms left to wait;
--            number, from an earlier reply, or ''; owner; parent, its secret, or ''; receipt, or ''
-- Replies    ok or replayed, then the lease, and its record if it is nested or bounded
--            | queued, then its place | ok alone (abandoned)
--            | busy | lock_order | lease_lost (the parent, or a replay) | key_reused | invalid | unavailable

local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local main = require('core.store.scope').main
local phases = require 'core.waiting.phases'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function prefetch(args)
  hash.want(main, 'l' .. args.secret)
  hash.want(main, 'k' .. args.keys)
end

local function busy(key)
  return reply.refuse('busy', '"' .. key .. '" is held or has a queue')
end

-- The caller of any other lease knows enough to reassert it.
local function grantOf(lease)
  if lease.ancestors ~= '' or lease.terms and leases.isBounded(lease) then return leases.describe(lease) end
  return leases.view(lease)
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
local function newLease(args)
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
  -- It has no token of its own by which to tell whether Redis has lost it: see lock/lease/memory.lua.
  if #reentered == #lease.keys then lease.number = require('lock.lease.token').take() end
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

-- The functions below are the queue of core/waiting/phases.lua. A receipt has the secret of the lease that spent it.

local function recall(args)
  if args.receipt == '' then return nil end
  return require('core.idempotency.receipts').recall(args.receipt)
end

local function isOwnGrant(args, earlierSecret)
  return earlierSecret == args.secret and not require('core.idempotency.released').isNoted(args.secret)
end

-- Returns the key that the caller was waiting for, if any.
local function withdraw(args, earlierSecret)
  local lease = handoff.findLive(args.secret)
  local awaited = lease and leases.awaitedKey(lease)
  -- A lease that has the receipt stays, as a retry may have collected it already.
  if lease and lease.secret ~= earlierSecret then handoff.endLease(lease, false) end
  handoff.handOff()
  return awaited
end

local function replay(_, earlierSecret)
  local earlier = handoff.findRenewable(earlierSecret)
  if not earlier then return reply.refuse('lease_lost') end
  return reply.REPLAYED .. grantOf(earlier)
end

local function leave(args)
  local awaited = withdraw(args)
  return awaited and busy(awaited) or reply.refuse('busy')
end

local function take(args)
  local lease, refusal = handoff.findLive(args.secret), nil
  lease = lease and catchUp(lease)
  if not lease then lease, refusal = newLease(args) end
  if refusal then return refusal end
  if leases.awaitedKey(lease) then return nil, lease end
  -- Its caller has not had the lease until this reply, so a second one starts its time again.
  handoff.startTerm(lease)
  if args.receipt ~= '' then require('core.idempotency.receipts').remember(args.receipt, args.secret) end
  return reply.OK .. grantOf(lease)
end

-- Returns the ms until a key's holder lapses, or one of its shares may.
local function timeHeld(lock)
  -- A share that the batch has not met may lapse sooner, so the wait is no longer than a heartbeat.
  if locks.isShared(lock) then return math.min(lock.shareDueIn or context.HEARTBEAT, context.HEARTBEAT) end
  local holder = lock.holders[1] and leases.find(lock.holders[1])
  return holder and math.max(leases.timeLeft(holder), 0) or 0
end

-- The lease is in its key's queue already.
local function enqueue(_, deadline, lease, isArrival)
  leases.setDeadline(lease, deadline, 'w')
  local lock = locks.of(leases.awaitedKey(lease))
  return {
    position = isArrival and lock.waiting or require('lock.key.queue').placeOf(lock, lease),
    number = lease.number,
    -- A message grants the keys to this place only if it has a higher token.
    mark = require('lock.lease.token').highestSoFar(),
    dueIn = timeHeld(lock) + 1,
  }
end

local function isWaiting(secret)
  local other = leases.find(secret)
  return other and leases.timeLeft(other) > 0
end

local function wake(secret)
  local other = leases.find(secret)
  if other then require('core.waiting.wakes').send(other.channel, secret) end
end

local queue = {
  recall = recall,
  isOwnGrant = isOwnGrant,
  withdraw = withdraw,
  replay = replay,
  leave = leave,
  abandon = withdraw,
  take = take,
  enqueue = enqueue,
  isWaiting = isWaiting,
  wake = wake,
}

local function run(args)
  return phases.answer(queue, args)
end

return { prefetch = prefetch, run = run }
