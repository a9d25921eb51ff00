-- Gives a lease that Redis has lost its keys again, with its own tokens.
--
-- Of two grants of a key that exclude each other, the one with the lower token had ended before the other was made.
-- So a rival with a lower token is one whose end was lost, and it goes. Permits never exclude each other here: if
-- there are too many, the key admits nobody until those that had ended have lapsed.
--
-- Leases come in any order. Those with one token are a family that has re-entered the key.

local family = require 'lock.nesting.family'
local handoff = require 'lock.granting.handoff'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'

-- How many of a key's shares one call ends. It is more than a family has leases.
local SHARES_ENDED = 256

-- What can stand in a lease's way: a later grant, or more earlier ones than one call ends.
local SUPERSEDED, CROWDED = 'superseded', 'crowded'

-- A rival is not 'lost': it may have been released, and then those that are nested in it live on.
local function endRival(rival)
  -- If it was broken by force, its holder still renews its bundle, and would never hear.
  local bundle = leases.bundleOf(rival)
  if bundle then require('lock.lease.bundles').retire(bundle) end
  handoff.endLease(rival, false)
end

local function onlyReads(lease, key)
  return lease.terms ~= nil and leases.onlyReads(lease, leases.indexOf(lease, key))
end

-- The key is downgraded once only readers are left, so those go last, and only if it has not been.
local function endHolders(lock, sparesReaders)
  for _, secret in ipairs({ unpack(lock.holders) }) do
    local rival = leases.find(secret)
    if not (rival and sparesReaders and onlyReads(rival, lock.key)) then
      if rival then endRival(rival) end
      locks.removeHolder(lock, secret) -- in case its record was missing or damaged
    end
  end
end

local function endShares(lock, token)
  local shares = require 'lock.key.shares'
  local found, hasMore = shares.current(lock.key, SHARES_ENDED)
  for _, share in ipairs(found) do
    if share.token + 0 > token then return SUPERSEDED end
  end
  for _, share in ipairs(found) do
    if share.token + 0 < token then
      local rival = leases.find(share.secret)
      if rival then endRival(rival) end
      shares.remove(lock, share.token, share.secret, share.weight) -- as in endHolders
    end
  end
  require('core.waiting.budget').exert(4 * #found)
  return hasMore and CROWDED or nil
end

-- A reader that re-entered an exclusive key may have been downgraded since its record was made.
-- So it comes back as a reader, and is exclusive only beside a writer of its family.
local function demandOf(lease, i)
  if lease.terms and leases.onlyReads(lease, i) then return 1, 0 end
  return leases.demand(lease, i)
end

-- Ends the rivals for a lease's i-th key. Returns what stands in the way, or nil.
local function makeRoom(lease, i)
  local lock, token = locks.of(lease.keys[i]), lease.tokens[i]
  locks.requireIntact(lock)
  local weight, limit = demandOf(lease, i)
  if lock.holders[1] and lock.token ~= token then
    if lock.token + 0 > token + 0 then return SUPERSEDED end
    endHolders(lock, true)
    endHolders(lock, false)
  end
  if not locks.isShared(lock) then return nil end
  local isAlike = weight > 0 and (limit > 0) == (lock.sharing.capacity > 0)
  return not isAlike and endShares(lock, token + 0) or nil
end

local function addHolder(lock, lease, i)
  if lease.terms then leases.holdAs(lease, i, 0, 0) end
  lock.token = lease.tokens[i]
  lock.holders[#lock.holders + 1] = lease.secret
  lock.changed = true
end

-- The only shares that makeRoom leaves a writer are those of the readers that are nested in it.
local function takeExclusively(lock, lease, i)
  local token = lease.tokens[i]
  local inner = locks.isShared(lock) and require('lock.key.shares').secretsWith(lock.key, token) or {}
  for _, secret in ipairs(inner) do
    require('lock.key.shares').remove(lock, token, secret, 1, 0)
    local reader = leases.find(secret)
    if reader and reader.terms then addHolder(lock, reader, leases.indexOf(reader, lock.key)) end
  end
  addHolder(lock, lease, i)
end

local function take(lease, i)
  local lock, token = locks.of(lease.keys[i]), lease.tokens[i]
  local weight, limit = demandOf(lease, i)
  if weight == 0 or lock.holders[1] then return takeExclusively(lock, lease, i) end
  local shares = require 'lock.key.shares'
  leases.holdAs(lease, i, weight, limit)
  if family.nested(lease)[1] and shares.secretsWith(lock.key, token)[1] then
    shares.reenter(lock, token, lease.secret, weight)
  else
    shares.add(lock, token, lease.secret, weight, limit)
  end
end

-- Stores a lease, which has yet to be given its deadline, and returns nil. Or it returns what stands in the way.
local function run(lease)
  for i = 1, #lease.keys do
    local obstacle = makeRoom(lease, i)
    if obstacle then return obstacle end
  end
  leases.add(lease)
  if lease.ancestors ~= '' then family.rejoin(lease) end
  for i = 1, #lease.keys do take(lease, i) end
  return nil
end

return { CROWDED = CROWDED, run = run }
