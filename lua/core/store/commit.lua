-- Turns what the steps have changed in memory into commands in the buffer. A module with
-- something to save registers a hook, and the hooks run stage by stage once the steps are done.

-- The first hook of each stage. Each hook links to the next.
local hooks = { false, false, false, false }

-- A hook is a table with a 'stage', and a function 'save' that is called with it.
local function register(hook)
  local stage = hook.stage
  hook.next = hooks[stage]
  hooks[stage] = hook
end

-- The hooks of one stage are independent, and run in no set order. One may register others, for later stages.
local function run()
  for stage = 1, #hooks do
    local hook = hooks[stage]
    while hook do
      hook.save(hook)
      hook = hook.next
    end
  end
end

return {
  COUNT = 1,   -- bring the scope's counters up to date, and add to the event stream. Redis can refuse that
               -- write alone, so it comes first.
  ENCODE = 2,  -- put changed records into their hashes
  STORE = 3,   -- hashes and sorted sets
  FINISH = 4,  -- expiry and trimming, which need their keys to exist, and telling waiters
  register = register,
  run = run,
}
