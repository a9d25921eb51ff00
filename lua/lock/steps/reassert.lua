-- reassert: says that a lease is still held, to a Redis that may have lost its grant or its renewals.
--
-- Arguments  secret, of the lease; left, the ms for which it must last; record, if a reply gave one.
--            Without a record: keys; tokens; ttl; owner; weights and limits, as for request, or ''
-- Replies    ok (Redis has the lease, and a renewal tells whether it can go on) | lease_lost | busy (ask again)

local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local main = require('core.store.scope').main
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

local function run(args)
  local lease, stored = claimed(args), leases.find(args.secret)
  if stored and isSameGrant(stored, lease) then
    keep(stored, lease, args.left)
    return 'ok'
  end
  local memory = require 'lock.lease.memory'
  if memory.hasSeen(lease) or released.isNoted(args.secret) then return reply.refuse('lease_lost') end
  -- Redis has it as it was while it waited.
  if stored then handoff.endLease(stored, false) end
  local obstacle = put_back.run(lease)
  if obstacle then return reply.refuse(obstacle == put_back.CROWDED and 'busy' or 'lease_lost') end
  memory.notePutBack(lease)
  leases.setDeadline(lease, context.now + args.left)
  return 'ok'
end

return { prefetch = prefetch, run = run }
