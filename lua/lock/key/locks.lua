-- The keys that are in use. In the main hash, 'k<key>' is a key's lock record.
--
-- Its 'holders' are exclusive. A key that is shared has none of those, and has 'sharing': see lock/key/shares.lua.

local codec = require 'lock.gen.lock_record'
local hash = require 'core.store.hash'
local main = require('core.store.scope').main
local records = require 'core.store.records'

local function isShared(lock)
  return lock.sharing ~= nil
end

local function isFree(lock)
  return not lock.holders[1] and lock.waiting <= 0 and not isShared(lock)
end

-- Nobody can know who holds a key whose record is damaged. It reads as held by no lease that
-- exists, so that it is given to nobody, and its record stays as it is. See requireIntact.
local function decode(text)
  local intact, lock = pcall(codec.decode, text)
  if intact then return lock end
  return { token = '', waiting = 0, holders = { '?' }, damage = lock, text = text }
end

local function encode(lock)
  return lock.text or codec.encode(lock)
end

local stored = records.new(main, 'k', { decode = decode, encode = encode }, isFree)

-- Fails a step that asks for a damaged key. One that only comes across it goes on.
local function requireIntact(lock)
  if lock.damage then error(lock.damage, 0) end
end

-- Returns a key's lock, which may be free.
local function of(key)
  local lock = records.find(stored, key) or records.add(stored, key, { token = '', waiting = 0, holders = {} })
  lock.key = key
  return lock
end

-- Reports whether a key has no record, in Redis or in the batch. One can then be stored as text.
local function isUntouched(key)
  return not stored.byId[key] and not hash.get(main, 'k' .. key)
end

local function hasHolder(lock, secret)
  for _, holder in ipairs(lock.holders) do
    if holder == secret then return true end
  end
  return false
end

local function removeHolder(lock, secret)
  for i = #lock.holders, 1, -1 do
    if lock.holders[i] == secret then table.remove(lock.holders, i) end
  end
  lock.changed = true
end

-- Reports whether a key's holders leave room for a weight, which is 0 to be exclusive. Readers have the limit 0.
-- A permit must keep the total within its own limit, and within that of every holder.
local function hasRoom(lock, weight, limit)
  if lock.holders[1] then return false end
  if not isShared(lock) then return true end
  local sharing = lock.sharing
  if weight == 0 then return false end
  if limit == 0 then return sharing.capacity == 0 end
  if sharing.used + weight > math.min(limit, sharing.capacity) then return false end
  return limit == sharing.capacity or require('lock.key.limits').canList(sharing, limit)
end

-- Reports whether a newcomer may have the key now. It passes nobody, however well it would fit.
local function admits(lock, weight, limit)
  return lock.waiting <= 0 and hasRoom(lock, weight, limit)
end

return {
  of = of,
  requireIntact = requireIntact,
  isUntouched = isUntouched,
  isFree = isFree,
  isShared = isShared,
  hasRoom = hasRoom,
  admits = admits,
  hasHolder = hasHolder,
  removeHolder = removeHolder,
}
