-- prune: forgets a family's branch, which the caller has found to have ended. See lock/nesting/branches.lua.
--
-- Arguments  root and stamp, as the read 'family' gave them
-- Replies    ok

local branches = require 'lock.nesting.branches'

local function run(args)
  local branch = branches.find(args.root)
  -- A request that has come since the caller looked has changed the stamp, and may yet be granted.
  if branch and branch.stamp == args.stamp then branches.remove(args.root) end
  return 'ok'
end

return { run = run }
