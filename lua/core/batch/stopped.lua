-- The steps of a scope that is stopped, because it has lost writes or may have. Only an admin's steps run.
-- A caller's rights still come first: a step that shoppers can call has 'refusalIfForbidden' for that.

local reply = require 'core.store.reply'

local REWOUND = reply.refuse('rewound')
local CORE_STEPS = { accept = true, recall = true, remember = true, stop = true }

-- A caller that has a place gives it up, so that it is not served once the loss is accepted.
-- If it had been served before, it still hears of that.
local function sendAway(step, call, program)
  if not call.phase or call.phase == 'arrive' then
    return step.refusalIfForbidden and step.refusalIfForbidden(call) or REWOUND
  end
  call.phase = 'abandon'
  local outcome = step.run(call, program)
  if outcome == 'ok' or string.find(outcome, '^not_found') then return REWOUND end
  return outcome
end

-- Returns a step's module as it is in a stopped scope.
local function load(program, name)
  local step = program.steps.load(name)
  if CORE_STEPS[name] or program.adminSteps()[name] then return step end
  return { run = function(call) return sendAway(step, call, program) end }
end

return { load = load }
