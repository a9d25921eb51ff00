-- The keys that are in use. In the main hash, 'k<key>' is a key's lock record.

local main = require('core.scope').main
local records = require 'core.records'

local function isFree(lock)
  return not lock.holders[1] and lock.waiting <= 0
end

local stored = records.new(main, 'k', require 'lock.gen.lock_record', isFree)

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

return { of = of, isFree = isFree, hasHolder = hasHolder, removeHolder = removeHolder }
