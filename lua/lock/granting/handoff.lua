-- Taking keys in order, ending leases, and handing each freed key to the head of its queue.

local budget = require 'core.waiting.budget'
local context = require 'core.store.context'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local text = require 'core.store.text'

-- What housekeeping leaves of the budget, for the dead leases that stand in the way of the batch's own steps.
local RESERVED_BUDGET = 128

-- How many of a key's shares a call that meets them looks at. Housekeeping finds any other that has lapsed.
local SHARES_CHECKED = 32

-- How many leases of a lapsed bundle are fetched at once. They use up a budget.
local BUNDLE_PAGE = 256

local NO_ROOM = math.huge

-- The locks whose first waiter may now fit.
local freed = {}

local function isUnclaimed(lock)
  return not lock.holders[1] and lock.waiting > 0
end

local function noteIfFreed(lock)
  if isUnclaimed(lock) then freed[#freed + 1] = lock end
end

local function addToken(lease, token)
  lease.tokens[#lease.tokens + 1] = token
  lease.changed = true
end

local function addHolder(lock, lease, token)
  lock.token = token
  lock.holders[#lock.holders + 1] = lease.secret
  lock.changed = true
  addToken(lease, token)
end

-- A reader never stands in the way of a downgrade, so its end is no reason to look through the other holders.
local function removeHolder(lock, secret, wasReader)
  locks.removeHolder(lock, secret)
  if lock.holders[1] and not wasReader then require('lock.key.downgrade').shareIfAllRead(lock) end
end

-- Keeps the least time left among the shares of a key that this batch has met. Its waiters ask again then.
local function noteShare(lock, timeLeft)
  lock.shareDueIn = math.min(lock.shareDueIn or timeLeft, timeLeft)
end

-- Gives a lease its next key, with its whole weight.
local function grant(lock, lease, weight, limit)
  local token = require('lock.lease.token').take()
  if weight == 0 then return addHolder(lock, lease, token) end
  require('lock.key.shares').add(lock, token, lease.secret, weight, limit)
  noteShare(lock, lease.ttl + 0)
  addToken(lease, token)
end

-- Takes as many further keys as admit it, and queues on the first that does not.
-- Returns whether the lease now holds them all.
local function proceed(lease)
  for i = #lease.tokens + 1, #lease.keys do
    local lock = locks.of(lease.keys[i])
    local weight, limit = leases.demand(lease, i)
    if not locks.admits(lock, weight, limit) then
      if lease.number == '' then lease.number = require('lock.lease.token').take() end
      require('lock.key.queue').add(lock, lease)
      noteIfFreed(lock)
      return false
    end
    grant(lock, lease, weight, limit)
  end
  return true
end

-- Ends a lease, which is 'lost' unless its holder gave it up. Its keys pass on at the next handOff.
local function endLease(lease, lost)
  local awaited = leases.awaitedKey(lease)
  if awaited then
    local entry = require('lock.key.entries').encode(awaited, lease.number, lease.secret)
    require('lock.key.queue').remove(locks.of(awaited), entry)
    noteIfFreed(locks.of(awaited))
  end
  -- Nothing can be nested in a lease that is still waiting, and what was nested in a released one lives on.
  -- This comes before the keys, so that none is downgraded for readers who are lost too.
  if lost and not awaited and not leases.isReleased(lease) then
    require('lock.nesting.family').markOrphaned(lease, not leases.hasMaxHold(lease))
  end
  for i = #lease.tokens, 1, -1 do
    local lock = locks.of(lease.keys[i])
    local weight, limit = leases.demand(lease, i)
    if weight == 0 then
      removeHolder(lock, lease.secret, lease.terms and leases.onlyReads(lease, i))
    else
      require('lock.key.shares').remove(lock, lease.tokens[i], lease.secret, weight, limit)
    end
    noteIfFreed(lock)
  end
  if lost then budget.spend(math.max(#lease.keys, 1)) end
  if lease.ancestors ~= '' or leases.hasBranched(lease) then require('lock.nesting.family').leave(lease) end
  if lease.marks ~= 'a' then leases.leaveBundle(lease) end
  leases.remove(lease.secret)
end

-- Returns a lease if it is live. One that has lapsed is ended, except during the grace after a restart or a failover:
-- it may only have lost its renewals, and its holder be about to reassert it.
local function findLive(secret)
  local lease = leases.find(secret)
  if lease and leases.timeLeft(lease) <= 0 then
    if not context.isFrozen then endLease(lease, true) end
    return nil
  end
  return lease
end

-- Gives a lease that holds all its keys its whole ttl, from now.
local function startTerm(lease)
  if leases.isBounded(lease) then lease.terms.began = context.now end
  leases.setDeadline(lease, context.now + lease.ttl)
end

-- Tells a waiter that it holds all its keys. Unless they come with their whole ttl, they
-- lapse with its process until it collects them. A bounded lease always collects, as its time starts then.
local function announce(lease)
  local granted = nil
  if not leases.isBounded(lease) and require('lock.granting.may_hand').mayHand(lease.channel, lease.ttl + 0) then
    local process = require('core.waiting.presence').find(lease.channel)
    local stamp = process and process.stamp or '0'
    granted = require('lock.gen.granted_view').encode(lease.tokens, stamp)
    startTerm(lease)
  else
    leases.watch(lease)
  end
  require('core.waiting.wakes').send(lease.channel, lease.secret, granted)
end

-- Takes the first entry out of a key's queue, and gives its lease the key if it is live. If that lease must
-- not be served yet, it does nothing, and returns the time at which it may be: NO_ROOM if it does not fit.
local function promote(lock)
  local queue = require 'lock.key.queue'
  local entry = queue.first(lock)
  if not entry then
    lock.waiting = 0
    lock.changed = true
    return nil
  end
  local _, secret = require('lock.key.entries').decode(entry)
  local lease = findLive(secret)
  if not lease or leases.awaitedKey(lease) ~= lock.key then
    queue.remove(lock, entry)
    return nil
  end
  local weight, limit = leases.demand(lease, #lease.tokens + 1)
  if not locks.hasRoom(lock, weight, limit) then return NO_ROOM end
  local pausedUntil = require('core.waiting.presence').pausedUntil(lease.channel)
  if pausedUntil then return pausedUntil end
  queue.remove(lock, entry)
  grant(lock, lease, weight, limit)
  -- One release can admit any number of shares.
  if weight > 0 then budget.spend(#lease.keys) end
  if proceed(lease) then announce(lease) end
  return nil
end

-- Has the first waiter ask again, which carries on from here without waiting for a heartbeat.
local function summonFirst(lock)
  local entry = require('lock.key.queue').first(lock)
  local lease = entry and leases.find((select(2, require('lock.key.entries').decode(entry))))
  if lease then require('core.waiting.wakes').send(lease.channel, lease.secret) end
end

-- A key gets one try even with no budget left, so a release always reaches a live heir.
-- During a grace it gets none, as its holder may be about to reassert it. Timers fire once the grace is over.
local function handOn(lock)
  if context.isFrozen then
    if isUnclaimed(lock) then require('core.waiting.timers').set('k' .. lock.key, context.now) end
    return
  end
  local pausedUntil
  repeat
    if not isUnclaimed(lock) then return end
    pausedUntil = promote(lock)
  until pausedUntil or not budget.remains()
  if pausedUntil == NO_ROOM or not isUnclaimed(lock) then return end
  require('core.waiting.timers').set('k' .. lock.key, pausedUntil or context.now)
  if not pausedUntil and locks.isShared(lock) and not lock.summoned then
    lock.summoned = true
    summonFirst(lock)
  end
end

-- Hands on every freed key.
local function handOff()
  while freed[1] do handOn(table.remove(freed)) end
end

-- Has the next handOff look at a key.
local function reconsider(key)
  noteIfFreed(locks.of(key))
end

-- Ends a key's oldest shares if they have lapsed, and goes on for as long as all have. Time stands still
-- in a batch, so once is enough.
local function clearLapsedShares(lock)
  if lock.sharesChecked then return end
  lock.sharesChecked = true
  local shares = require 'lock.key.shares'
  local last, anyLive
  repeat
    local page = shares.list(lock.key, SHARES_CHECKED, last)
    for _, share in ipairs(page) do
      local lease = findLive(share.secret)
      if lease then
        anyLive = true
        noteShare(lock, leases.timeLeft(lease))
      else
        shares.remove(lock, share.token, share.secret, share.weight) -- in case its lease's record was damaged
      end
    end
    last = page[SHARES_CHECKED]
  until anyLive or not last or not budget.remains()
end

-- Clears a key's lapsed holders, and hands it on. Returns its lock.
local function refresh(key)
  local lock = locks.of(key)
  locks.requireIntact(lock)
  for i = #lock.holders, 1, -1 do
    local secret = lock.holders[i] -- nil once the key has been downgraded
    if secret and not findLive(secret) then removeHolder(lock, secret) end
  end
  if locks.isShared(lock) then clearLapsedShares(lock) end
  noteIfFreed(lock)
  handOff()
  return locks.of(key)
end

local function holdsAllKeys(lease)
  for i, key in ipairs(lease.keys) do
    local lock = locks.of(key)
    if leases.demand(lease, i) > 0 then
      if not locks.isShared(lock) then return false end
    elseif lock.token ~= lease.tokens[i] or not locks.hasHolder(lock, lease.secret) then
      return false
    end
  end
  return true
end

-- Returns a lease if it may be renewed or nested in, or nil.
local function findRenewable(secret)
  local lease = findLive(secret)
  if not lease or leases.awaitedKey(lease) then return nil end
  if lease.ancestors ~= '' then
    -- Ending an outer lease that has lapsed marks this one as orphaned.
    for _, outer in ipairs(text.split(lease.ancestors, LIST)) do findLive(outer) end
  end
  if leases.isOrphaned(lease) or not holdsAllKeys(lease) then return nil end
  return lease
end

-- Returns the reply to the renewal of a lease that is not renewable. During a grace, the renewal may have overtaken
-- the step that puts the lease back. Only an orphan is then sure to be lost.
local function refuseRenewal(secret)
  local reply = require 'core.store.reply'
  local lease = leases.find(secret)
  if not context.isFrozen or lease and leases.isOrphaned(lease) then return reply.refuse('lease_lost') end
  return reply.refuse('busy', 'the lease may yet be put back')
end

local function clearIfLapsed(secret)
  local lease = findLive(secret)
  if lease then leases.watch(lease) else leases.remove(secret) end
end

-- Ends some of a lapsed bundle's leases. The bundle stays until they have all gone, so a later batch goes on.
local function clearBundle(id)
  local bundles = require 'lock.lease.bundles'
  local secrets = bundles.secrets(id, BUNDLE_PAGE)
  for _, secret in ipairs(secrets) do
    if not budget.remains() then return end
    clearIfLapsed(secret)
  end
  if #secrets < BUNDLE_PAGE then bundles.remove(id) end
end

-- Takes the members of 'deadlines' that are due. It is housekeeping, so the batch has not changed that set yet.
local function clearLapsed(members)
  local bundles = require 'lock.lease.bundles'
  for _, member in ipairs(members) do
    if not budget.remains() then break end
    local bundle = bundles.idIn(member)
    if bundle then clearBundle(bundle) else clearIfLapsed(member) end
  end
  handOff()
  budget.behind = not budget.remains()
  budget.topUpTo(RESERVED_BUDGET)
end

return {
  addHolder = addHolder,
  addToken = addToken,
  proceed = proceed,
  startTerm = startTerm,
  endLease = endLease,
  findLive = findLive,
  findRenewable = findRenewable,
  refuseRenewal = refuseRenewal,
  handOff = handOff,
  reconsider = reconsider,
  refresh = refresh,
  clearLapsed = clearLapsed,
}
