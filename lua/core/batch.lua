-- Runs a batch of a program, which has:
--   steps         its generated table of steps
--   housekeeping  which runs before the calls, and clears away what has fallen due
--   serveWaiters  if it has one, which runs after the calls and hands on what they have freed
-- Those two must require their modules inside themselves, as each attempt loads its own: see core/isolation.lua.
--
-- A step's module has 'run', which takes a call's arguments and returns its reply. It may also have:
--   prefetch  takes the same arguments before any step runs, and says which fields it will want
--   bulk      takes a run, and may return a function that answers the run's i-th call. That
--             function may return nil, having changed nothing, to leave the call to 'run'.
-- A run is calls of one step that differ only in their last arguments, which come as columns.

-- Calls past this much reply do not run and get no reply. The engine sends them again.
local MAX_REPLY_BYTES = 524288

local function readCalls(steps, at)
  local calls, last = {}, #ARGV
  while at <= last do
    calls[#calls + 1], at = steps.readCall(at)
  end
  return calls
end

local function answerRun(step, run, replies, room)
  local quick = step.bulk and step.bulk(run)
  if not quick and step.prefetch then
    for i = 1, run.size do step.prefetch(run.member(i)) end
  end
  local count = #replies
  for i = 1, run.size do
    if room <= 0 then break end
    local reply = quick and quick(i) or step.run(run.member(i))
    replies[count + i] = reply
    room = room - #reply
  end
  return room
end

-- Runs calls up to the point of writing. Returns their replies, or nil if the scope has a later format.
local function attempt(program, calls, withHousekeeping, room)
  local steps, modules = program.steps, {}
  for i = 1, #calls do
    local call = calls[i]
    local step = modules[call.step] or steps.load(call.step)
    modules[call.step] = step
    if step.prefetch and not call.member then step.prefetch(call) end
  end
  if require('core.scope').refusalIfLater(steps.FORMAT) then return nil end
  if withHousekeeping then program.housekeeping() end

  local replies = {}
  for i = 1, #calls do
    if room <= 0 then break end
    local call = calls[i]
    if call.member then
      room = answerRun(modules[call.step], call, replies, room)
    else
      local reply = modules[call.step].run(call)
      replies[#replies + 1] = reply
      room = room - #reply
    end
  end
  if program.serveWaiters then program.serveWaiters() end
  require('core.commit').run()
  return replies
end

-- Returns the script's result. If a shortcut has answered the first calls, 'earlier' has
-- its replies, and 'at' is where in ARGV the rest start.
return function(program, earlier, at)
  local calls = readCalls(program.steps, at or 4)
  local ran, replies = pcall(attempt, program, calls, true, MAX_REPLY_BYTES)
  if ran and replies then
    require('core.buffer').send()
  else
    local refusal = require('core.scope').refusalIfLater(program.steps.FORMAT)
    if refusal then return refusal end
    replies = require('core.isolation')(attempt, program, calls, MAX_REPLY_BYTES)
  end
  if earlier then
    for _, reply in ipairs(replies) do earlier[#earlier + 1] = reply end
  end
  return require('core.guard').leave(earlier or replies)
end
