-- Follows call.lua in every writing program: lets a batch run at most once.
--
-- Replies to a repeat as to its first run; or with an error, having run nothing:
--   LATE <now>  the batch is past its time
--   STALE       a later batch has run, or this one stopped halfway before

-- Twice the time within which a batch may run, so a repeat always finds its record.
local RECORD_LIFE = '60000'

local batchRecord, batchNumber = KEYS[1], ARGV[1]

-- Redis refuses a script for memory only at its first write. That write is
-- made here, so that each step can decide for itself whether it may go on.
local previous = redis.pcall('SET', batchRecord, batchNumber, 'PX', RECORD_LIFE, 'GET')
if type(previous) == 'table' then
  if not find(previous.err, 'OOM', 1, true) then return previous end
  full = true
  call('PEXPIRE', batchRecord, RECORD_LIFE)
  previous = call('SET', batchRecord, batchNumber, 'PX', RECORD_LIFE, 'GET')
end

if previous then
  local at = find(previous, STEP, 1, true)
  local last = at and sub(previous, 1, at - 1) or previous
  if tonumber(last) >= tonumber(batchNumber) then
    -- Being a real write, this also makes a following WAIT cover the first run.
    call('SET', batchRecord, previous, 'PX', RECORD_LIFE)
    if at and last == batchNumber then return sub(previous, at + 1) end
    return redis.error_reply('STALE')
  end
end
if now > tonumber(ARGV[2]) then return redis.error_reply('LATE ' .. now) end

local function answer(reply)
  call('SET', batchRecord, batchNumber .. STEP .. reply, 'PX', RECORD_LIFE)
  return reply
end

-- The replies so far, and where in ARGV the steps that have none begin.
local replies, resumeAt = {}, 4
