-- Closes every writing program: runs a batch of steps at most once.
-- The program's library supplies 'prefetch', 'begin' and 'finish'.
--
-- Replies with the steps' replies joined by STEP, or with an error, having run nothing:
--   LATE <now>  the batch is past its time
--   STALE       a later batch has run, or this one stopped halfway before
--   FORMAT ...  the data is from a later release

-- Twice the time within which a batch may run, so a repeat always finds its record.
local RECORD_LIFE = '60000'

-- Steps past this much reply do not run, and get no reply; the caller sends them again.
local REPLY_BYTES = 524288

local record, number = KEYS[1], ARGV[1]

-- Redis refuses a script for memory only at its first write. That write is
-- made here, so that each step can decide for itself whether it may go on.
local previous = redis.pcall('SET', record, number, 'PX', RECORD_LIFE, 'GET')
if type(previous) == 'table' then
  if not find(previous.err, 'OOM', 1, true) then return previous end
  full = true
  call('PEXPIRE', record, RECORD_LIFE)
  previous = call('SET', record, number, 'PX', RECORD_LIFE, 'GET')
end

if previous then
  local at = find(previous, STEP, 1, true)
  local last = at and sub(previous, 1, at - 1) or previous
  if tonumber(last) >= tonumber(number) then
    -- Being a real write, this also makes a following WAIT cover the first run.
    call('SET', record, previous, 'PX', RECORD_LIFE)
    if at and last == number then return sub(previous, at + 1) end
    return redis.error_reply('STALE')
  end
end
if now > tonumber(ARGV[2]) then return redis.error_reply('LATE ' .. now) end

local ARGV, count = ARGV, #ARGV
local at = 4
while at <= count do
  local name = ARGV[at]
  local ahead = prefetch[name]
  if ahead then ahead(unpack(ARGV, at + 1, at + arities[name])) end
  at = at + arities[name] + 1
end

local refusal = laterFormat()
if refusal then return refusal end

begin()
local replies, done, bytes = {}, 0, 0
at = 4
while at <= count and bytes < REPLY_BYTES do
  local name = ARGV[at]
  local last = at + arities[name]
  done = done + 1
  replies[done] = steps[name](unpack(ARGV, at + 1, last))
  at, bytes = last + 1, bytes + #replies[done]
end
finish()
commit()

local reply = concat(replies, STEP)
call('SET', record, number .. STEP .. reply, 'PX', RECORD_LIFE)
return reply
