-- reassert: says that a lease is still held, to a Redis that may have lost its grant or its renewals.
--
-- Arguments  secret, of the lease; left, the ms for which it must last; record, if a reply gave one.
--            Without a record: keys; tokens; ttl; owner; weights and limits, as for request, or ''
-- Replies    ok (Redis has the lease, and a renewal tells whether it can go on) | lease_lost | busy (ask again)

local context = require 'core.store.context'
local digits = require('core.store.digits').format
local expiring = require 'core.store.expiring'
local flat = require 'lock.gen.flat'
local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local main = require('core.store.scope').main
local memory = require 'lock.lease.memory'
local put_back = require 'lock.granting.put_back'
local released = require 'core.idempotency.released'
local reply = require 'core.store.reply'
local split = require('core.store.text').split

local function prefetch(args)
  hash.want(main, 'l' .. args.secret)
  hash.want(main, 'k' .. args.keys)
  expiring.want('x' .. args.secret)
end

local function termsOf(args)
  if args.weights == '' then return nil end
  return {
    weights = split(args.weights, LIST),
    limits = split(args.limits, LIST),
    maxHold = 0,
    minHold = 0,
    began = 0,
    askedWeights = {},
    askedLimits = {},
  }
end

-- Returns the lease as its holder knows it.
local function claimed(args)
  if args.record ~= '' then
    local lease = require('lock.gen.lease_record').decode(args.record)
    lease.secret = args.secret
    lease.marks = leases.addsKeys(lease) and 'a' or ''
    return lease
  end
  return {
    secret = args.secret,
    keys = split(args.keys, LIST),
    tokens = split(args.tokens, LIST),
    ancestors = '',
    marks = 'a',
    channel = context.channel,
    owner = args.owner,
    number = '',
    ttl = args.ttl,
    deadline = '0',
    terms = termsOf(args),
    changed = true,
  }
end

-- A record that is damaged has no keys, and stands for whatever grant it was.
local function isSameGrant(stored, lease)
  return not stored.keys[1] or stored.tokens[#lease.keys] == lease.tokens[#lease.keys]
end

local function keep(stored, lease, left)
  -- Only an orphan that may be reinstated can have been renewed since.
  if leases.isOrphaned(stored) and not string.find(stored.marks, 'l', 1, true) then return end
  local bundle = leases.bundleOf(stored)
  if bundle and require('lock.lease.bundles').revive(bundle, left) then return end
  if leases.isBounded(stored) then stored.terms.began = math.max(stored.terms.began, lease.terms.began) end
  leases.setDeadline(stored, context.now + math.max(leases.timeLeft(stored), left))
end

local function hasEnded(secret, newest)
  return memory.hasSeen(newest) or released.isNoted(secret)
end

-- Reports whether a lease is of the commonest kind, on one exclusive key, and Redis has nothing on that key.
local function isPlainAndMissing(args)
  if args.record ~= '' or args.weights ~= '' or string.find(args.keys, LIST, 1, true) then return false end
  return locks.isUntouched(args.keys)
end

-- Does what the rest would for such a lease, in much less time. A process may have 100,000 to put back in one grace.
local function putBackAsText(args)
  local secret, key, token = args.secret, args.keys, args.tokens
  if hasEnded(secret, token + 0) then return reply.refuse('lease_lost') end
  local deadline = digits(context.now + args.left)
  local record = flat.leaseRecord(key, token, '', 'a', context.channel, args.owner, '', args.ttl, deadline)
  leases.addText(secret, record, deadline)
  hash.put(main, 'k' .. key, flat.lockRecord(token, '0', secret))
  memory.notePutBack(token + 0)
  return 'ok'
end

local function run(args)
  local stored = leases.find(args.secret)
  if not stored and isPlainAndMissing(args) then return putBackAsText(args) end
  local lease = claimed(args)
  if stored and isSameGrant(stored, lease) then
    keep(stored, lease, args.left)
    return 'ok'
  end
  local newest = memory.newestOf(lease)
  if hasEnded(args.secret, newest) then return reply.refuse('lease_lost') end
  -- Redis has it as it was while it waited.
  if stored then handoff.endLease(stored, false) end
  local obstacle = put_back.run(lease)
  if obstacle then return reply.refuse(obstacle == put_back.CROWDED and 'busy' or 'lease_lost') end
  memory.notePutBack(newest)
  leases.setDeadline(lease, context.now + args.left)
  return 'ok'
end

return { prefetch = prefetch, run = run }
