-- expect: says for how much longer a family's branch is expected. See lock/nesting/branches.lua.
--
-- Arguments  root, as branch gave it, or the parent if that reply never came; namespace, secret, receipt and within:
--            as for branch. The time is 0 once the request has its answer.
-- Replies    ok | lock_order (the record was pruned, so the family may have added other keys)

local branches = require 'lock.nesting.branches'
local family = require 'lock.nesting.family'
local handoff = require 'lock.granting.handoff'
local reply = require 'core.store.reply'

local function run(args)
  local root = family.rootNamedBy(args.root)
  if not family.members(root, handoff.findLive)[1] then
    branches.amendBequest(root, args)
    return 'ok'
  end
  local branch = branches.find(root)
  if not branch or not branches.isFor(branch, args) then
    return reply.refuse('lock_order', 'a sibling lease began to add keys while this one was away')
  end
  branches.store(root, branch, args)
  return 'ok'
end

return { run = run }
