-- Makes a step that raises an error fail alone.
--
-- The failed attempt has written nothing, and all that it changed is in the state of modules.
-- Unloading them undoes it. Each call then gets an attempt and a commit of its own, which
-- costs more than a shared one, but only while something is wrong.

local context = require 'core.store.context'
local failure = require('core.batch.failure').replyFor

-- These describe the script call, not the data.
local LASTING = { ['core.store.context'] = true, ['core.batch.guard'] = true }

-- 'loadedModules' is the linker's table of the modules that have run.
-- The budget bounds the whole script call, so attempts share it, once a failed one's spending is forgotten.
local function unload(keepBudget)
  if not keepBudget then context.exhausted = false end
  for name in pairs(loadedModules) do
    local kept = LASTING[name] or keepBudget and name == 'core.waiting.budget'
    if not kept then loadedModules[name] = nil end
  end
end

-- Returns a list of one call for each of the batch's, runs included.
local function singleCalls(calls)
  local singles = {}
  for i, call in ipairs(calls) do
    for member = 1, call.member and call.size or 1 do
      singles[#singles + 1] = { call.member and call.member(member) or call, steps = { calls.steps[i] } }
    end
  end
  return singles
end

-- Returns the replies. 'attempt' is that of core/batch/write.lua, and 'room' bounds the bytes of the replies.
local function runOneByOne(attempt, program, calls, room)
  -- Housekeeping passes over damaged records. Should it fail all the same, the sweep
  -- still runs, and the calls go on. Those that need the record at fault report it.
  local sweepOnly = {
    steps = program.steps,
    housekeeping = function() require('core.batch.expiry').sweep() end,
    serveWaiters = function() end,
  }
  for _, candidate in ipairs({ program, sweepOnly }) do
    unload(false)
    if pcall(attempt, candidate, {}, true, room) then
      require('core.store.buffer').send()
      break
    end
  end

  local replies = {}
  for i, single in ipairs(singleCalls(calls)) do
    if room <= 0 then break end
    unload(true)
    local ran, result = pcall(attempt, program, single, false, room)
    if ran then
      require('core.store.buffer').send()
      replies[i] = result[1]
    else
      replies[i] = failure(result)
    end
    room = room - #replies[i]
    if context.exhausted then break end
  end
  return replies
end

return { runOneByOne = runOneByOne }
