-- Places a new lease under a parent. A family acts as one holder, so between them its leases must
-- take keys in order, and only one branch may be adding keys.

local family = require 'lock.family'
local handoff = require 'lock.handoff'
local leases = require 'lock.leases'
local locks = require 'lock.locks'
local reply = require 'core.reply'
local text = require 'core.text'

-- Ending a nested lease rewrites its family's list, so a whole family costs the square of this.
local MAX_NESTED = 128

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
  for i, secret in ipairs(text.split(parent.ancestors, text.LIST)) do
    if i == 1 or leases.find(secret) then ancestors[#ancestors + 1] = secret end
  end
  ancestors[#ancestors + 1] = parent.secret
  return table.concat(ancestors, text.LIST)
end

-- Returns the token, weight and limit of each share that a lease's ancestors hold, by key.
local function sharesAbove(lease)
  local byKey = {}
  for _, secret in ipairs(text.split(lease.ancestors, text.LIST)) do
    local outer = leases.find(secret)
    local mayShare = outer and outer.terms and not leases.isReleased(outer)
    for i = 1, mayShare and #outer.tokens or 0 do
      local weight, limit = leases.demand(outer, i)
      if weight > 0 then byKey[outer.keys[i]] = { token = outer.tokens[i], weight = weight, limit = limit } end
    end
  end
  return byKey
end

-- Returns how an ancestor holds a key, as sharesAbove does and with the weight 0 if it is exclusive; or nil.
local function heldAbove(lease, key, shares)
  local lock = locks.of(key)
  for _, holder in ipairs(lock.holders) do
    local outer = family.isNestedIn(lease, holder) and leases.find(holder)
    if outer and not leases.isReleased(outer) then return { token = lock.token, weight = 0, limit = 0 } end
  end
  return shares[key]
end

-- Raising a key that is held would wait for the other holders, who might be waiting to do the same.
local function refusalIfRaised(lease, i, held)
  local weight, limit = leases.demand(lease, i)
  if held.weight == 0 then return nil end
  if limit > 0 and held.limit > 0 and limit ~= held.limit then
    return reply.refuse('conflict', '"' .. lease.keys[i] .. '" has the limit ' .. held.limit)
  end
  if weight > 0 and weight <= held.weight and limit == held.limit then return nil end
  return reply.refuse('lock_order', '"' .. lease.keys[i] .. '" is held, and its mode or weight cannot be raised')
end

local function refusalIfOutOfOrder(lease, firstNewKey)
  local members = family.nested(lease)
  members[#members + 1] = family.rootOf(lease)
  for _, secret in ipairs(members) do
    local other = handoff.findLive(secret)
    if other and leases.isReleased(other) then other = nil end
    if other and leases.addsKeys(other) and not family.isNestedIn(lease, secret) then
      return reply.refuse('lock_order', 'a sibling lease is adding or holding keys')
    end
    if other and other.keys[1] and not sortsBefore(other.keys[#other.keys], firstNewKey) then
      return reply.refuse('lock_order', 'new keys must sort after every key that is held')
    end
  end
  return nil
end

-- Returns how each of the lease's first keys that it re-enters is held, or nil and a refusal.
return function(lease, parentSecret)
  local parent = handoff.findRenewable(parentSecret)
  if not parent then return nil, reply.refuse('lease_lost', 'the parent lease has ended') end
  lease.ancestors = ancestorsUnder(parent)
  if #family.nested(lease) >= MAX_NESTED then
    return nil, reply.refuse('invalid', 'parent already has ' .. MAX_NESTED .. ' nested leases', 'parent')
  end

  local reentered, shares = {}, sharesAbove(lease)
  for i, key in ipairs(lease.keys) do
    local held = heldAbove(lease, key, shares)
    if not held then break end
    local refusal = refusalIfRaised(lease, i, held)
    if refusal then return nil, refusal end
    reentered[i] = held
  end
  if #reentered == #lease.keys then
    lease.marks = ''
    return reentered
  end
  local refusal = refusalIfOutOfOrder(lease, lease.keys[#reentered + 1])
  if refusal then return nil, refusal end
  return reentered
end
