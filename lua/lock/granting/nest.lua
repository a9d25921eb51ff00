-- Places a new lease under a parent. A family acts as one holder, so between them its leases must
-- take keys in order, and only one line of them may be adding keys.

local budget = require 'core.waiting.budget'
local family = require 'lock.nesting.family'
local handoff = require 'lock.granting.handoff'
local leases = require 'lock.lease.leases'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

-- Ending a nested lease rewrites its family's list, so a whole family costs the square of this.
local MAX_NESTED = 128

local PARENT_LOST = reply.refuse('lease_lost', 'the parent lease has ended')
local BRANCHED = reply.refuse('lock_order', 'a lease of this family is adding or holding keys in a later namespace')

-- Lua's own comparison follows the server's locale.
local function sortsBefore(a, b)
  for i = 1, math.min(#a, #b) do
    local x, y = string.byte(a, i), string.byte(b, i)
    if x ~= y then return x < y end
  end
  return #a < #b
end

-- Leaves out the ancestors that have been released, so that locking hand over hand can go on for ever.
-- The root stays in any case, as it names the family.
local function ancestorsUnder(parent)
  local ancestors = {}
  for i, secret in ipairs(text.split(parent.ancestors, LIST)) do
    if i == 1 or leases.find(secret) then ancestors[#ancestors + 1] = secret end
  end
  ancestors[#ancestors + 1] = parent.secret
  return table.concat(ancestors, LIST)
end

-- Returns, for each key of a new lease that its family holds, the members that hold it: see lock/nesting/reentry.lua.
local function holdersByKey(lease, members)
  local isWanted, byKey = {}, {}
  for _, key in ipairs(lease.keys) do isWanted[key] = true end
  for _, member in ipairs(members) do
    budget.exert(#member.tokens)
    for i = 1, #member.tokens do
      local key = member.keys[i]
      if isWanted[key] then
        byKey[key] = byKey[key] or {}
        table.insert(byKey[key], { lease = member, index = i })
      end
    end
  end
  return byKey
end

local function refusalIfOutOfOrder(lease, members, firstNewKey)
  for _, other in ipairs(members) do
    if leases.addsKeys(other) and not family.isNestedIn(lease, other.secret) then
      return reply.refuse('lock_order', 'a sibling lease is adding or holding keys')
    end
    if other.keys[1] and not sortsBefore(other.keys[#other.keys], firstNewKey) then
      return reply.refuse('lock_order', 'new keys must sort after every key that is held')
    end
  end
  -- A root that is still there says whether there can be a branch, which spares most families a read.
  local root = family.rootOf(lease)
  if members[1].secret == root and not leases.hasBranched(members[1]) then return nil end
  return require('lock.nesting.branches').find(root) and BRANCHED or nil
end

-- Returns how the lease is to hold each of its first keys that it re-enters, or nil and a refusal.
local function place(lease, parentSecret)
  local parent = handoff.findRenewable(parentSecret)
  if not parent then return nil, PARENT_LOST end
  lease.ancestors = ancestorsUnder(parent)
  local members = family.members(family.rootOf(lease), handoff.findLive)
  if #family.nested(lease) >= MAX_NESTED then
    return nil, reply.refuse('invalid', 'parent already has ' .. MAX_NESTED .. ' nested leases', 'parent')
  end

  local reentered, holders = {}, holdersByKey(lease, members)
  for i, key in ipairs(lease.keys) do
    if not holders[key] then break end
    local held, refusal = require('lock.nesting.reentry').decide(lease, i, holders[key])
    if refusal then return nil, refusal end
    if not held then break end
    reentered[i] = held
  end
  if #reentered == #lease.keys then
    lease.marks = ''
    return reentered
  end
  local refusal = refusalIfOutOfOrder(lease, members, lease.keys[#reentered + 1])
  if refusal then return nil, refusal end
  return reentered
end

return { PARENT_LOST = PARENT_LOST, BRANCHED = BRANCHED, place = place }
