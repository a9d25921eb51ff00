-- Finds the waiters that a dead process has left. Nothing lists a process's waiters, as keeping such a list
-- would slow every call. The main hash is scanned instead, a page for each heartbeat or tick.

local budget = require 'core.waiting.budget'
local liveness = require 'core.waiting.liveness'
local main = require('core.store.scope').main

local PAGE = '256'
-- The cursor of a scan's first page, and the one that Redis gives after the last.
local START = '0'

-- Starts a scan. One that is under way may have passed the records in question, so another follows it.
local function request()
  local state = liveness.get()
  state.scanAgain = state.scanCursor ~= '' and state.scanCursor ~= START
  if state.scanCursor == '' then state.scanCursor = START end
  state.changed = true
end

-- Returns the fields of a page that match a pattern, which are then in the hash's cache; and the
-- next page's cursor, or '' after the last.
local function readPage(cursor, pattern)
  local nextCursor, found = unpack(redis.call('HSCAN', main.key, cursor, 'MATCH', pattern, 'COUNT', PAGE))
  local fields = {}
  for i = 1, #found, 2 do
    local field = found[i]
    if main.cache[field] == nil then main.cache[field] = found[i + 1] end
    fields[#fields + 1] = field
  end
  return fields, nextCursor == START and '' or nextCursor
end

-- Has a program's maintenance look at the next page. Returns whether there are more.
local function advance(maintenance)
  local state = liveness.get()
  if state.scanCursor == '' then return false end
  local fields, cursor = readPage(state.scanCursor, maintenance.WAITER_FIELDS)
  for _, field in ipairs(fields) do
    if not budget.remains() then return true end -- the next call reads this page again
    if main.cache[field] then maintenance.clearIfLapsed(field, main.cache[field]) end
  end
  if cursor == '' and state.scanAgain then
    cursor = START
    state.scanAgain = false
  end
  state.scanCursor = cursor
  state.changed = true
  return cursor ~= ''
end

return { request = request, readPage = readPage, advance = advance }
