-- Taking keys in order, ending leases, and handing each freed key to the head of its queue.

local budget = require 'core.budget'
local context = require 'core.context'
local leases = require 'lock.leases'
local locks = require 'lock.locks'
local text = require 'core.text'

-- What housekeeping leaves of the budget, for the dead leases that stand in the way of the batch's own steps.
local RESERVED_BUDGET = 128

-- The locks that have a queue and may have no holder.
local freed = {}

local function isUnclaimed(lock)
  return not lock.holders[1] and lock.waiting > 0
end

local function noteIfFreed(lock)
  if isUnclaimed(lock) then freed[#freed + 1] = lock end
end

local function addHolder(lock, lease, token)
  lock.token = token
  lock.holders[#lock.holders + 1] = lease.secret
  lock.changed = true
  lease.tokens[#lease.tokens + 1] = token
  lease.changed = true
end

-- Takes as many further keys as are free, and queues on the first that is not.
-- Returns whether the lease now holds them all.
local function proceed(lease)
  local nextToken = require 'lock.token'
  for i = #lease.tokens + 1, #lease.keys do
    local lock = locks.of(lease.keys[i])
    if not locks.isFree(lock) then
      if lease.number == '' then lease.number = nextToken() end
      require('lock.queue').add(lock, lease)
      noteIfFreed(lock)
      return false
    end
    addHolder(lock, lease, nextToken())
  end
  return true
end

-- Ends a lease, which is 'lost' unless its holder gave it up. Its keys pass on at the next handOff.
local function endLease(lease, lost)
  local awaited = leases.awaitedKey(lease)
  if awaited then
    local entry = require('lock.entries').encode(awaited, lease.number, lease.secret)
    require('lock.queue').remove(locks.of(awaited), entry)
    noteIfFreed(locks.of(awaited))
  end
  for i = #lease.tokens, 1, -1 do
    local lock = locks.of(lease.keys[i])
    locks.removeHolder(lock, lease.secret)
    noteIfFreed(lock)
  end
  if lost then budget.spend(math.max(#lease.keys, 1)) end
  -- Nothing can be nested in a lease that is still waiting.
  if lost and not awaited then require('lock.family').markOrphaned(lease) end
  if lease.ancestors ~= '' then require('lock.family').leave(lease) end
  if lease.marks ~= 'a' then leases.leaveBundle(lease) end
  leases.remove(lease.secret)
end

-- Returns a lease if it is live. One that has lapsed is ended.
local function findLive(secret)
  local lease = leases.find(secret)
  if lease and leases.timeLeft(lease) <= 0 then
    endLease(lease, true)
    return nil
  end
  return lease
end

-- Tells a waiter that it holds all its keys. Unless they come with their whole ttl, they
-- lapse with its process until it collects them.
local function announce(lease)
  local granted = nil
  if require('lock.may_hand')(lease.channel, lease.ttl + 0) then
    local process = require('core.presence').find(lease.channel)
    local stamp = process and process.stamp or '0'
    granted = require('lock.gen.granted_view').encode('granted', lease.deadline, lease.tokens, stamp)
    leases.setDeadline(lease, context.now + lease.ttl)
  else
    leases.watch(lease)
  end
  require('core.wakes').send(lease.channel, lease.secret, granted)
end

-- Takes the first entry out of a key's queue, and gives its lease the key if it is live. If
-- that lease must not be served yet, it does nothing, and returns the time at which it may be.
local function promote(lock)
  local queue = require 'lock.queue'
  local entry = queue.first(lock)
  if not entry then
    lock.waiting = 0
    lock.changed = true
    return nil
  end
  local _, secret = require('lock.entries').decode(entry)
  local lease = findLive(secret)
  local pausedUntil = lease and require('core.presence').pausedUntil(lease.channel)
  if pausedUntil then return pausedUntil end
  queue.remove(lock, entry)
  if not lease or leases.awaitedKey(lease) ~= lock.key then return nil end
  addHolder(lock, lease, require('lock.token')())
  if proceed(lease) then announce(lease) end
  return nil
end

-- A key gets one try even with no budget left, so a release always reaches a live heir.
local function handOn(lock)
  local pausedUntil
  repeat
    if not isUnclaimed(lock) then return end
    pausedUntil = promote(lock)
  until pausedUntil or not budget.remains()
  if isUnclaimed(lock) then require('core.timers').set('k' .. lock.key, pausedUntil or context.now) end
end

-- Hands on every freed key.
local function handOff()
  while freed[1] do handOn(table.remove(freed)) end
end

-- Has the next handOff look at a key.
local function reconsider(key)
  noteIfFreed(locks.of(key))
end

-- Clears a key's lapsed holders, and hands it on. Returns its lock.
local function refresh(key)
  local lock = locks.of(key)
  locks.requireIntact(lock)
  for i = #lock.holders, 1, -1 do
    local secret = lock.holders[i]
    if not findLive(secret) then locks.removeHolder(lock, secret) end
  end
  noteIfFreed(lock)
  handOff()
  return lock
end

local function holdsAllKeys(lease)
  for i, key in ipairs(lease.keys) do
    local lock = locks.of(key)
    if lock.token ~= lease.tokens[i] or not locks.hasHolder(lock, lease.secret) then return false end
  end
  return true
end

-- Returns a lease if it may be renewed or nested in, or nil.
local function findRenewable(secret)
  local lease = findLive(secret)
  if not lease or leases.awaitedKey(lease) then return nil end
  if lease.ancestors ~= '' then
    -- Ending an outer lease that has lapsed marks this one as orphaned.
    for _, outer in ipairs(text.split(lease.ancestors, text.LIST)) do findLive(outer) end
  end
  if leases.isOrphaned(lease) or not holdsAllKeys(lease) then return nil end
  return lease
end

local function clearLapsed(secrets)
  for _, secret in ipairs(secrets) do
    if not budget.remains() then break end
    local lease = findLive(secret)
    if lease then leases.watch(lease) else leases.remove(secret) end
  end
  handOff()
  budget.behind = not budget.remains()
  budget.topUpTo(RESERVED_BUDGET)
end

return {
  addHolder = addHolder,
  proceed = proceed,
  endLease = endLease,
  findLive = findLive,
  findRenewable = findRenewable,
  handOff = handOff,
  reconsider = reconsider,
  refresh = refresh,
  clearLapsed = clearLapsed,
}
