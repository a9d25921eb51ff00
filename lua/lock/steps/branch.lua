-- branch: notes that a hold in a later namespace is about to be nested in a parent here. See lock/nesting/branches.lua.
--
-- Arguments  parent, its secret; namespace, secret and receipt, of the hold; within, the ms for which it is expected
-- Replies    ok, then the secret of the family's root | lease_lost (the parent) | lock_order | unavailable

local branches = require 'lock.nesting.branches'
local family = require 'lock.nesting.family'
local guard = require 'core.batch.guard'
local handoff = require 'lock.granting.handoff'
local leases = require 'lock.lease.leases'
local nest = require 'lock.granting.nest'
local reply = require 'core.store.reply'

-- The mark keeps the root's release off the shortcut, which would leave the record behind.
local function markRoot(root)
  local lease = leases.find(root)
  if not lease or not lease.keys[1] then return end -- it has ended, or is damaged
  if leases.hasBranched(lease) or leases.isReleased(lease) then return end
  lease.marks = 'o' .. lease.marks
  lease.changed = true
end

local function run(args)
  local parent = handoff.findRenewable(args.parent)
  if not parent then return nest.PARENT_LOST end
  local root = family.rootOf(parent)
  -- Every key that the family holds here sorts before the branch's, but one that it waits for would come too late.
  for _, member in ipairs(family.members(root, handoff.findLive)) do
    if leases.awaitedKey(member) then return reply.refuse('lock_order', 'a sibling lease is waiting for keys') end
  end
  local noted = branches.find(root)
  local branch = noted or branches.new(args)
  if not branches.isFor(branch, args) then return nest.BRANCHED end
  -- A request that is sent again may have a hold to collect, and its record is bounded.
  if guard.full and not noted then return reply.FULL end

  markRoot(root)
  branches.store(root, branch, args)
  return reply.OK .. root
end

return { run = run }
