-- Lets a batch run at most once. The calling process has one batch record in the scope, which
-- holds the number of its latest batch and, once that has run, the reply.

local context = require 'core.context'

-- Twice the time within which a batch may run, so a repeat always finds its record.
local RECORD_LIFE = '60000'

-- 'full' says that Redis is at maxmemory. A step that would add lasting data then refuses.
local guard = { full = false, enter = false, leave = false }

-- Returns nil if the batch may run. Otherwise it returns the script's result: the reply of
-- the first run, or one of two errors.
--   STALE       a later batch has run, or this one stopped halfway before
--   LATE <now>  the batch is past its time
function guard.enter()
  local record, number = KEYS[1], ARGV[1]
  -- Redis refuses a script for memory only at its first write. That write is made
  -- here, so that each step can decide for itself whether it may go on.
  local previous = redis.pcall('SET', record, number, 'PX', RECORD_LIFE, 'GET')
  if type(previous) == 'table' then
    if not string.find(previous.err, 'OOM', 1, true) then return previous end
    guard.full = true
    redis.call('PEXPIRE', record, RECORD_LIFE)
    previous = redis.call('SET', record, number, 'PX', RECORD_LIFE, 'GET')
  end

  if previous then
    local at = string.find(previous, '\28', 1, true)
    local last = at and string.sub(previous, 1, at - 1) or previous
    if last + 0 >= number + 0 then
      -- Being a real write, this also makes a following WAIT cover the first run.
      redis.call('SET', record, previous, 'PX', RECORD_LIFE)
      if at and last == number then return string.sub(previous, at + 1) end
      return redis.error_reply('STALE')
    end
  end
  if context.now > ARGV[2] + 0 then return redis.error_reply('LATE ' .. context.nowText) end
end

-- Joins the steps' replies into the script's result, and stores that for a repeat of the batch.
function guard.leave(replies)
  local result = replies[2] and table.concat(replies, '\28') or replies[1]
  redis.call('SET', KEYS[1], ARGV[1] .. '\28' .. result, 'KEEPTTL')
  return result
end

return guard
