-- Finds what a dead process has left. Nothing lists a process's waiters or leases, as keeping such a list
-- would slow every call. A patrol walks the main hash instead, a page for each heartbeat or tick.

local budget = require 'core.waiting.budget'
local main = require('core.store.scope').main
local roll = require 'core.waiting.liveness'

local PAGE = '256'

local patrol = {}

-- Starts a patrol. One that is under way may have passed the records in question, so another follows it.
function patrol.request()
  roll().patrolAgain = roll().cursor ~= '' and roll().cursor ~= '0'
  if roll().cursor == '' then roll().cursor = '0' end
  roll().changed = true
end

-- Shows 'visit' the next fields that start with 'l', with their values. Returns whether there are more.
function patrol.advance(visit)
  if roll().cursor == '' then return false end
  local cursor, found = unpack(redis.call('HSCAN', main.key, roll().cursor, 'MATCH', 'l*', 'COUNT', PAGE))
  for i = 1, #found, 2 do
    if not budget.remains() then return true end -- the next call reads this page again
    local field = found[i]
    if main.cache[field] == nil then main.cache[field] = found[i + 1] end
    if main.cache[field] then visit(field, main.cache[field]) end
  end
  roll().cursor = cursor
  if cursor == '0' then
    roll().cursor = roll().patrolAgain and '0' or ''
    roll().patrolAgain = false
  end
  roll().changed = true
  return roll().cursor ~= ''
end

return patrol
