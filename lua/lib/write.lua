-- Closes every writing program: runs the batch's steps in order.
-- The program's library supplies 'prefetch', 'begin' and 'finish'.
--
-- Replies with the steps' replies joined by STEP, or with the error FORMAT.
--
-- Steps that differ only in their last arguments may come as a run: '*', their name,
-- their count, the arguments that they share, then each other argument for all of them.
-- The run's start function may return a quicker way to answer its i-th step, which
-- in turn may return nil, having changed nothing, to leave that one to the step itself.

-- Steps past this much reply do not run, and get no reply; the caller sends them again.
local REPLY_BYTES = 524288

local ARGV, count = ARGV, #ARGV
local done, bytes = #replies, 0

local function lastOfRun(at)
  local name = ARGV[at + 1]
  return at + 2 + runs[name].shared + ARGV[at + 2] * (arities[name] - runs[name].shared)
end

local function doRun(at)
  local name, size = ARGV[at + 1], tonumber(ARGV[at + 2])
  local arity, shared = arities[name], runs[name].shared
  local columns = at + 2 + shared
  local arguments = { unpack(ARGV, at + 3, columns) }
  local function apply(step, i)
    for column = 1, arity - shared do arguments[shared + column] = ARGV[columns + (column - 1) * size + i] end
    return step(unpack(arguments, 1, arity))
  end
  local quick = runs[name].start(size, columns, unpack(arguments))
  for i = 1, quick and 0 or size do apply(prefetch[name], i) end
  for i = 1, size do
    if bytes >= REPLY_BYTES then return end
    local reply = quick and quick(i) or apply(steps[name], i)
    done, bytes = done + 1, bytes + #reply
    replies[done] = reply
  end
end

local at = resumeAt
while at <= count do
  local name = ARGV[at]
  local last, ahead = name == '*' and lastOfRun(at) or at + arities[name], prefetch[name]
  if ahead then ahead(unpack(ARGV, at + 1, last)) end
  at = last + 1
end

local refusal = laterFormat()
if refusal then return refusal end

begin()
at = resumeAt
while at <= count and bytes < REPLY_BYTES do
  local name = ARGV[at]
  if name == '*' then
    doRun(at)
    at = lastOfRun(at) + 1
  else
    local last = at + arities[name]
    done = done + 1
    replies[done] = steps[name](unpack(ARGV, at + 1, last))
    at, bytes = last + 1, bytes + #replies[done]
  end
end
finish()
commit()
return answer(concat(replies, STEP))
