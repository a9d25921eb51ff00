-- expect: says for how much longer a family's branch is expected. See lock/branches.lua.
--
-- Arguments  root, as branch gave it; namespace, secret, receipt and within: as for branch. The time is 0 once the
--            request has its answer.
-- Replies    ok | lock_order (the record was pruned, so the family may have added other keys)

local branches = require 'lock.branches'
local family = require 'lock.family'
local handoff = require 'lock.handoff'
local reply = require 'core.reply'

local function run(args)
  if not family.members(args.root, handoff.findLive)[1] then return 'ok' end
  local branch = branches.find(args.root)
  if not branch or not branches.isFor(branch, args) then
    return reply.refuse('lock_order', 'a sibling lease began to add keys while this one was away')
  end
  branches.store(args.root, branch, args)
  return 'ok'
end

return { run = run }
