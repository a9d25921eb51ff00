-- Lets a batch run at most once. The calling process has one batch record in the scope, which
-- holds the number of its latest batch and, once that has run, the reply. core/batch/chain.lua adds
-- what is needed when several batches are on their way.

local context = require 'core.store.context'

-- Twice the time within which a batch may run, so a repeat always finds its record.
local RECORD_LIFE = '60000'

-- 'full' says that Redis is at maxmemory. A step that would add lasting data then refuses.
-- 'stopped' says that the scope has lost writes: see core/batch/stopped.lua.
local guard = { full = false, stopped = false, enter = false, leave = false, refuse = false }

-- The batch record as this batch found it, or false.
local previous
-- core/store/history.lua, once the batch may run in a scope that keeps one.
local history

-- Reports whether Redis has restarted or failed over since the process last looked. INFO may be denied to scripts.
local function hasEpochChanged()
  local info = ARGV[5] ~= '' and redis.pcall('INFO', 'replication')
  return type(info) == 'string' and not string.find(info, 'master_replid:' .. ARGV[5], 1, true)
end

-- Returns an error as the script's result, and leaves the batch's number unspent, so that it can be sent again.
function guard.refuse(refusal)
  redis.call('SET', KEYS[1], previous or '0', 'PX', RECORD_LIFE)
  return refusal
end

-- Joins the steps' replies into the script's result, and stores that for a repeat of the batch.
-- 'whole' says that every call has a reply. A sequence gives its next number.
-- In a scope that keeps a history, '@' follows the replies, and then the batch's position unless the scope is stopped.
function guard.leave(replies, whole, nextNumber)
  local position = history and (guard.stopped and '' or history.advance(nextNumber))
  if position then replies[#replies + 1] = '@' .. position end
  local result = replies[2] and table.concat(replies, STEP) or replies[1]
  local kept = result
  if ARGV[4] ~= '' then kept = require('core.batch.chain').keep(result, whole, RECORD_LIFE) end
  redis.call('SET', KEYS[1], ARGV[1] .. STEP .. kept, 'KEEPTTL')
  return result
end

-- Returns nil if the batch may run. Otherwise it returns the script's result: the reply of
-- the first run; 'skipped', if the batch that it follows has left calls out; or one of four errors.
--   STALE       a later batch has run, or this one stopped halfway before
--   EARLY       the batch that it follows has not run
--   LATE <now>  the batch is past its time
--   CHANGED     Redis is in another epoch, of which the process must first learn
function guard.enter(keepsHistory)
  local record, number = KEYS[1], ARGV[1]
  -- Redis refuses a script for memory only at its first write. That write is made
  -- here, so that each step can decide for itself whether it may go on.
  previous = redis.pcall('SET', record, number, 'PX', RECORD_LIFE, 'GET')
  if type(previous) == 'table' then
    if not string.find(previous.err, 'OOM', 1, true) then return previous end
    guard.full = true
    redis.call('PEXPIRE', record, RECORD_LIFE)
    previous = redis.call('SET', record, number, 'PX', RECORD_LIFE, 'GET')
  end

  local chain = ARGV[4] ~= '' and require 'core.batch.chain'
  if previous then
    local at = string.find(previous, STEP, 1, true)
    local last = at and string.sub(previous, 1, at - 1) or previous
    if last + 0 >= number + 0 then
      -- Being a real write, this also makes a following WAIT cover the first run.
      redis.call('SET', record, previous, 'PX', RECORD_LIFE)
      if ARGV[6] ~= '' then require('core.batch.notes').apply() end
      if chain then return chain.earlierReply() or redis.error_reply('STALE') end
      if at and last == number then return string.sub(previous, at + 1) end
      return redis.error_reply('STALE')
    end
  end

  local hasNoRecord = not previous or previous == '0'
  if hasNoRecord and require('core.batch.resent').has(number) then return guard.refuse(redis.error_reply('STALE')) end
  if hasEpochChanged() then return guard.refuse(redis.error_reply('CHANGED')) end
  local turn = chain and chain.turn(previous)
  if turn == 'later' then return guard.refuse(redis.error_reply('EARLY')) end
  if turn == 'never' then return guard.leave({ 'skipped' }, false) end
  if context.now > ARGV[2] + 0 then return redis.error_reply('LATE ' .. context.nowText) end
  if ARGV[6] ~= '' then require('core.batch.notes').apply() end
  if keepsHistory then
    history = require 'core.store.history'
    guard.stopped = history.stopped and true
    if guard.stopped then context.isFrozen = true end
  end
end

return guard
