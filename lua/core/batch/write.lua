-- Runs a batch of a program, which has:
--   steps         its generated table of steps
--   housekeeping  which runs before the calls, and clears away what has fallen due
--   serveWaiters  which runs after the calls and hands on what they have freed
--   maintenance   see core/waiting/maintenance.lua
-- A program whose scopes keep a history also has:
--   adminSteps    returns the set of its steps that run in a stopped scope
--   nextNumber    optional: returns the text of a sequence's next number, or nil
--   skipping      optional: returns ticket/store/skipping.lua
-- All but the first must require their modules inside themselves, as each attempt loads its own:
-- see core/batch/isolation.lua.
--
-- A step's module has 'run', which takes a call's arguments and the program, and returns the reply. It may have:
--   prefetch  takes the same arguments before any step runs, and says which fields it will want
--   bulk      takes a run, and may return a function that answers the run's i-th call. That
--             function may return nil, having changed nothing, to leave the call to 'run'.
-- A run is neighbouring calls of one step, whose arguments come as columns: see core/batch/columns.lua.

local context = require 'core.store.context'
local guard = require 'core.batch.guard'

-- Calls past this much reply do not run and get no reply. The engine sends them again.
local MAX_REPLY_BYTES = 524288

-- Returns the arguments of each call, or its run. The list's 'steps' has the name of each one's step,
-- and its 'total' counts the calls, with all the members of runs.
local function readCalls(steps, at)
  local names, count, last = {}, 0, #ARGV
  local calls = { steps = names, total = 0 }
  while at <= last do
    count = count + 1
    names[count], calls[count], at = steps.readCall(at)
    calls.total = calls.total + (calls[count].member and calls[count].size or 1)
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

local function loadStep(program, name)
  if guard.stopped then return require('core.batch.stopped').load(program, name) end
  return program.steps.load(name)
end

-- Runs calls up to the point of writing. Returns their replies, or nil if the scope has another format.
local function attempt(program, calls, withHousekeeping, room)
  local names, modules = calls.steps, {}
  for i = 1, #calls do
    local name, call = names[i], calls[i]
    local step = modules[name] or loadStep(program, name)
    modules[name] = step
    if step.prefetch and not call.member then step.prefetch(call) end
  end
  if require('core.store.scope').formatRefusal() then return nil end
  if withHousekeeping and not context.isFrozen then program.housekeeping() end

  local replies = {}
  for i = 1, #calls do
    if room <= 0 then break end
    local step, call = modules[names[i]], calls[i]
    if call.member then
      room = answerRun(step, call, replies, room)
    else
      local reply = step.run(call, program)
      replies[#replies + 1] = reply
      room = room - #reply
      if context.exhausted then break end -- see core/waiting/budget.lua
    end
  end
  program.serveWaiters()
  require('core.store.commit').run()
  return replies
end

-- The batch has been written, so a damaged sequence must not raise an error here.
local function nextNumberOf(program)
  if not program.nextNumber then return nil end
  local intact, number = pcall(program.nextNumber)
  return intact and number or nil
end

-- Returns the script's result. If a shortcut has answered the first calls, 'earlier' has
-- its replies, and 'at' is where in ARGV the rest start.
local function run(program, earlier, at)
  local calls = readCalls(program.steps, at or context.FIRST_CALL)
  local ran, replies = pcall(attempt, program, calls, true, MAX_REPLY_BYTES)
  if ran and replies then
    require('core.store.buffer').send()
  else
    local refusal = require('core.store.scope').formatRefusal()
    if refusal then return guard.refuse(refusal) end
    replies = require('core.batch.isolation').runOneByOne(attempt, program, calls, MAX_REPLY_BYTES)
  end
  local whole = #replies == calls.total
  if earlier then
    for _, reply in ipairs(replies) do earlier[#earlier + 1] = reply end
  end
  return guard.leave(earlier or replies, whole, nextNumberOf(program))
end

return { run = run }
