-- The queues of keys as the batch has left them: the entries in Redis, less those that the batch
-- has removed, and with those that it has added.

local entries = require 'lock.key.entries'
local hash = require 'core.store.hash'
local keys = require 'lock.gen.keys'
local main = require('core.store.scope').main
local sorted_set = require 'core.store.sorted_set'

-- The first read of a queue fetches one entry, as one is nearly always enough.
local LATER_READS = '32'

local set = sorted_set.new(keys.queue)
local byKey = {}
-- The entries that have been seen in Redis.
local seen = {}

local function numberOf(entry)
  return tonumber((entries.decode(entry)))
end

-- 'added' has the batch's entries in order. 'page' has the latest that were read, and 'at' is the next to look at.
-- 'joined' and 'left' have the arrival number of each entry that the batch has added or removed.
local function stateOf(key)
  byKey[key] = byKey[key] or { added = {}, joined = {}, left = {} }
  return byKey[key]
end

local function add(lock, lease)
  local entry = entries.encode(lock.key, lease.number, lease.secret)
  local added, number = stateOf(lock.key).added, tonumber(lease.number)
  local place = #added + 1
  while place > 1 and numberOf(added[place - 1]) > number do place = place - 1 end
  table.insert(added, place, entry)
  table.insert(stateOf(lock.key).joined, number)
  sorted_set.put(set, entry, '0')
  lock.waiting = lock.waiting + 1
  lock.changed = true
end

local function has(entry)
  local buffered = set.scores[entry]
  if buffered ~= nil then return buffered end
  return seen[entry] or redis.call('ZSCORE', keys.queue, entry)
end

-- Removes an entry from its key's queue, if it is there.
local function remove(lock, entry)
  if not has(entry) then return end
  sorted_set.remove(set, entry)
  table.insert(stateOf(lock.key).left, numberOf(entry))
  lock.waiting = math.max(lock.waiting - 1, 0)
  lock.changed = true
end

-- A second page is read when the first waiters were dead, and then more of them usually are.
local function wantLeases(page)
  for _, entry in ipairs(page) do
    local _, secret = entries.decode(entry)
    hash.want(main, 'l' .. secret)
  end
end

local function firstStored(key, state)
  while not state.exhausted do
    local page = state.page
    local entry = page and page[state.at]
    if not entry then
      state.page = entries.read(key, page and LATER_READS or '1', page and page[#page])
      if page then wantLeases(state.page) end
      state.at = 1
      state.exhausted = not state.page[1]
    elseif set.scores[entry] == false then
      state.at = state.at + 1
    else
      seen[entry] = true
      return entry
    end
  end
  return nil
end

-- Returns the first entry in a key's queue, or nil.
local function first(lock)
  local state = stateOf(lock.key)
  while state.added[1] and not set.scores[state.added[1]] do table.remove(state.added, 1) end
  local stored, added = firstStored(lock.key, state), state.added[1]
  if stored and added and numberOf(added) < numberOf(stored) then return added end
  return stored or added
end

local function countBelow(numbers, limit)
  local count = 0
  for i = 1, #numbers do
    if numbers[i] < limit then count = count + 1 end
  end
  return count
end

-- Returns a waiter's place in a key's queue, where the first is 1.
local function placeOf(lock, lease)
  local state, number = stateOf(lock.key), tonumber(lease.number)
  local ahead = entries.countAhead(lock.key, lease.number)
  return ahead + countBelow(state.joined, number) - countBelow(state.left, number) + 1
end

return { add = add, remove = remove, first = first, placeOf = placeOf }
