-- release: ends a lease, and hands each key that this frees to the head of its queue.
-- One whose least time is not up keeps its keys until then.
--
-- Arguments  secret, of the lease; keys, if the caller knows them. One that does not is
--            remote, and may send the release again.
-- Replies    ok, then for a remote caller the microseconds for which it was held, unless it had been
--            released or only re-entered keys | lease_lost (it had lapsed, or an outer lease had)

local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local main = require('core.store.scope').main

local function prefetch(args)
  -- A hold's record may be large, and the batch may end long before this call.
  if args.keys == '' then return end
  hash.want(main, 'l' .. args.secret)
  hash.want(main, 'k' .. args.keys)
end

-- Leaves a lease its keys until its least time is up. It waits for nothing, so it leaves its family.
local function keepUntilDue(lease, lost)
  if lost then require('lock.nesting.family').markOrphaned(lease) end
  if lease.ancestors ~= '' or leases.hasBranched(lease) then require('lock.nesting.family').leave(lease) end
  lease.ancestors = ''
  lease.marks = 'dr'
  leases.setDeadline(lease, 0)
end

-- Tokens are times in microseconds. The highest is that of the grant.
local function microsHeld(lease)
  local granted = 0
  for _, token in ipairs(lease.tokens) do granted = math.max(granted, tonumber(token)) end
  return math.max(require('core.store.context').micros - granted, 0)
end

local function run(args)
  local lost = not handoff.findRenewable(args.secret)
  local lease = leases.find(args.secret)
  -- Nothing else would bound a lease that has re-entered its keys.
  if lease and leases.hasMaxHold(lease) then require('lock.nesting.family').orphanReentries(lease) end
  if lease and lease.terms and leases.keptUntil(lease) > require('core.store.context').now then
    if leases.isReleased(lease) then return 'ok' end
    keepUntilDue(lease, lost)
  elseif lease then
    handoff.endLease(lease, lost)
  end
  handoff.handOff()
  if lost then return require('core.idempotency.released').replyForEnded(args.secret) end
  if args.keys ~= '' then return 'ok' end
  require('core.idempotency.released').note(args.secret)
  -- A re-entry has its ancestors' tokens, which do not say when it began.
  if not leases.addsKeys(lease) then return 'ok' end
  local text = require 'core.store.text'
  return 'ok' .. PART .. text.digits(microsHeld(lease))
end

return { prefetch = prefetch, run = run }
