-- evict: breaks the hold of one grant on a key. Its leases can no longer be renewed, and keep
-- their keys until they are released or lapse. With force they end now.
--
-- Arguments  key; token, of the grant; force; receipt, or ''
-- Replies    ok or replayed, then the ms within which the key passes on | not_found | key_reused

local family = require 'lock.nesting.family'
local handoff = require 'lock.granting.handoff'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function holdersOf(lock, token)
  local secrets = lock.token == token and { unpack(lock.holders) } or {}
  if locks.isShared(lock) then secrets = require('lock.key.shares').secretsWith(lock.key, token) end
  local live = {}
  for _, secret in ipairs(secrets) do live[#live + 1] = handoff.findLive(secret) end
  return live
end

local function stopRenewals(lease)
  family.orphan(lease)
  if not leases.isReleased(lease) then family.markOrphaned(lease) end
  -- Renewing its bundle would renew it too, and its holder would never hear.
  local bundle = leases.bundleOf(lease)
  if bundle then require('lock.lease.bundles').retire(bundle) end
end

local function evict(args)
  local holders = holdersOf(handoff.refresh(args.key), args.token)
  if not holders[1] then return reply.refuse('not_found', 'no holder of the key has this token') end
  require('lock.lease.memory').vouchForAll()
  local left = 0
  for _, lease in ipairs(holders) do
    stopRenewals(lease) -- also with force, as this is how its holder hears
    if args.force then
      handoff.endLease(lease, true)
    else
      left = math.max(left, leases.timeLeft(lease))
    end
  end
  handoff.handOff()
  return reply.OK .. text.digits(left)
end

local function run(args)
  return receipts.once(args.receipt, evict, args)
end

return { run = run }
