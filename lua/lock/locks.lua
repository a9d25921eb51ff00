-- The keys that are in use. In the main hash, 'k<key>' is a key's lock record.

local codec = require 'lock.gen.lock_record'
local main = require('core.scope').main
local records = require 'core.records'

local function isFree(lock)
  return not lock.holders[1] and lock.waiting <= 0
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

return { of = of, requireIntact = requireIntact, isFree = isFree, hasHolder = hasHolder, removeHolder = removeHolder }
