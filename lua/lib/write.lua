-- Closes every writing program: runs the batch's steps in order.
-- The program's library supplies 'prefetch', 'begin' and 'finish'.
--
-- Replies with the steps' replies joined by STEP, or with the error FORMAT.

-- Steps past this much reply do not run, and get no reply; the caller sends them again.
local REPLY_BYTES = 524288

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
return answer(concat(replies, STEP))
