-- family: shows whether any lease of a family is live, and the family's branch. See lock/nesting/branches.lua.
--
-- Arguments  secret, of a live lease, or of a root that may have ended
-- Replies    ok, then the family

local branches = require 'lock.nesting.branches'
local family = require 'lock.nesting.family'
local family_view = require 'lock.gen.family_view'
local leases = require 'lock.lease.leases'
local reply = require 'core.store.reply'

leases.skipKeys()

local NO_BRANCH = { namespace = '', secrets = {}, expectedUntil = 0, stamp = 0 }

local function findLive(secret)
  local lease = leases.find(secret)
  return lease and leases.timeLeft(lease) > 0 and lease
end

local function run(args)
  local root = family.rootNamedBy(args.secret)
  local isLive = family.members(root, findLive)[1] ~= nil
  local branch = branches.find(root) or branches.findBequest(root) or NO_BRANCH
  return reply.OK .. family_view.encode(
    root, isLive, branch.namespace, branch.secrets, branches.isExpected(branch), branch.stamp)
end

return { run = run }
