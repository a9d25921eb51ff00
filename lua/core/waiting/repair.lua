-- Finds out, in a heartbeat, what a failover or a restart has lost of a process's waiters.
--
-- Redis loses only its latest writes: if one has survived, so have all before it. A heartbeat therefore checks
-- that the one before it has survived, and checks once each waiter that has come or gone since that one.
--   - A waiter whose place is missing is woken, and takes a place again.
--   - A waiter that has gone, and is still here, is removed. It would otherwise live as long as its process.
--   - If the previous heartbeat is missing, anything may be. The process has all its waiters ask again. It also has
--     them listed, a page for each heartbeat, and names as gone those that it does not know.
--
-- A waiter is named by a handle: its id and, if it is stored under something else, FIELD and that key.
--
-- A program's maintenance has:
--   wantWaiter(key)         says which field findWaiter will read
--   findWaiter(key)         returns the channel and the id of the caller that waits under a key, or nil
--   removeWaiter(key)       gives up that caller's place, but not a turn that it may be using
--   waiterAt(field, value)  returns the id and the key if one of WAITER_FIELDS may lead to a waiter of this process

local budget = require 'core.waiting.budget'
local context = require 'core.store.context'
local main = require('core.store.scope').main
local orphan_scan = require 'core.waiting.orphan_scan'
local presence = require 'core.waiting.presence'
local text = require 'core.store.text'
local wakes = require 'core.waiting.wakes'

local repair = {}

-- Reports whether the scope has all that it had at the process's previous heartbeat.
function repair.isIntact(process, previousStamp)
  if process.stamp ~= previousStamp then return false end
  -- A first heartbeat follows soon on the first place. If it does not, those of earlier waiters may have been lost.
  return previousStamp ~= presence.NO_STAMP or context.now - process.since <= context.SILENCE
end

-- Returns the ids and the keys of some handles, which are joined by PART.
local function readHandles(maintenance, handles)
  local ids, keys = text.split(handles, PART), {}
  for i, handle in ipairs(ids) do
    local at = string.find(handle, FIELD, 1, true)
    if at then ids[i] = string.sub(handle, 1, at - 1) end
    keys[i] = at and string.sub(handle, at + 1) or handle
    maintenance.wantWaiter(keys[i])
  end
  return ids, keys
end

local function isWaiting(maintenance, id, key)
  local channel, caller = maintenance.findWaiter(key)
  return channel == context.channel and caller == id
end

-- Wakes those of some waiters that have no place. Returns how many it has checked.
function repair.wakeMissing(maintenance, handles)
  local ids, keys = readHandles(maintenance, handles)
  for i, id in ipairs(ids) do
    if context.exhausted then return i - 1 end
    if not isWaiting(maintenance, id, keys[i]) then wakes.send(context.channel, id) end
  end
  return #ids
end

-- Removes those of some waiters that still have a place. Returns how many it has checked, and whether that is all.
function repair.removeDeparted(maintenance, handles)
  local ids, keys = readHandles(maintenance, handles)
  for i, id in ipairs(ids) do
    if context.exhausted or not budget.remains() then return i - 1, false end
    if isWaiting(maintenance, id, keys[i]) then
      maintenance.removeWaiter(keys[i])
      budget.spend(1)
      wakes.send(context.channel, id) -- in case a later call of the process has the same id
    end
  end
  return #ids, true
end

-- Returns the handles of the process's waiters on a page of the main hash, and the next page's cursor, or ''.
function repair.listWaiters(maintenance, cursor)
  if cursor == '' then return {}, '' end
  local fields, nextCursor = orphan_scan.readPage(cursor, maintenance.WAITER_FIELDS)
  local handles = {}
  for _, field in ipairs(fields) do
    local id, key
    if main.cache[field] then id, key = maintenance.waiterAt(field, main.cache[field]) end
    if id then handles[#handles + 1] = key == id and id or id .. FIELD .. key end
  end
  return handles, nextCursor
end

return repair
