-- Decides whether a new lease may re-enter a key that its family holds.
--
-- An ancestor must hold the key in the mode that is asked for, or a stronger one. The family's other holders of the
-- key are rivals: they and the new lease exclude each other as strangers would, by what each asked for. A lease that
-- does not fit is refused and never waits, as a rival may be waiting for it.
--
-- A holder here is a lease, the place of the key among its own, and the weight and limit that it asked for.

local family = require 'lock.nesting.family'
local leases = require 'lock.lease.leases'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function isPermit(holder)
  return holder.limit > 0
end

local function mayOverlap(a, b)
  return a.weight > 0 and b.weight > 0 and isPermit(a) == isPermit(b)
end

local function covers(outer, inner)
  return outer.weight == 0 or mayOverlap(outer, inner) and inner.weight <= outer.weight
end

local function nearestAbove(holder, bySecret)
  local ancestors = text.split(holder.lease.ancestors, LIST)
  for i = #ancestors, 1, -1 do
    if bySecret[ancestors[i]] then return bySecret[ancestors[i]] end
  end
  return nil
end

-- Reports whether the permits fit wherever several are nested side by side in one ancestor of the new lease, which is
-- the last holder. They share that ancestor's weight or, if it is no permit, the lowest of the limits.
local function permitsFit(holders)
  local bySecret, lowestLimit = {}, math.huge
  for _, holder in ipairs(holders) do
    bySecret[holder.lease.secret] = holder
    holder.innerWeight, holder.innerCount = 0, 0
    if isPermit(holder) then lowestLimit = math.min(lowestLimit, holder.limit) end
  end
  -- A lease comes after those that it is nested in, so going backwards it has met all that are inside it.
  for n = #holders, 1, -1 do
    local holder = holders[n]
    local room = isPermit(holder) and holder.weight or lowestLimit
    if holder.isAncestor and holder.innerCount > 1 and holder.innerWeight > room then return false end
    local outer = nearestAbove(holder, bySecret)
    if outer then
      outer.innerWeight = outer.innerWeight + math.max(holder.weight, holder.innerWeight)
      outer.innerCount = outer.innerCount + 1
    end
  end
  return true
end

local function fitsBesideRivals(new, holders)
  local hasRival = false
  for _, holder in ipairs(holders) do
    if not holder.isAncestor and not mayOverlap(holder, new) then return false end
    hasRival = hasRival or not holder.isAncestor
  end
  if not hasRival or not isPermit(new) then return true end
  table.insert(holders, new)
  return permitsFit(holders)
end

-- Takes a new lease, the place of one of its keys, and the family's holders of that key, outermost first. Returns the
-- token, weight and limit with which it is to hold the key, and the limit that counts as its own. Returns nil if no
-- ancestor holds the key; or nil and a refusal.
local function decide(lease, i, holders)
  local new = { lease = lease }
  new.weight, new.limit = leases.demand(lease, i)
  local parent, isCovered = nil, false
  for _, holder in ipairs(holders) do
    holder.weight, holder.limit = leases.asked(holder.lease, holder.index)
    holder.isAncestor = family.isNestedIn(lease, holder.lease.secret)
    if holder.isAncestor then
      parent = holder
      isCovered = isCovered or covers(holder, new)
    end
  end
  if not parent then return nil end
  local key = '"' .. lease.keys[i] .. '"'
  -- Raising a key that is held would wait for the other holders, who might be waiting to do the same.
  if not isCovered then
    return nil, reply.refuse('lock_order', key .. ' is held, and its mode or weight cannot be raised')
  end
  if isPermit(new) and isPermit(parent) then new.limit = parent.limit end
  if not fitsBesideRivals(new, holders) then
    return nil, reply.refuse('lock_order', 'a sibling lease has re-entered ' .. key .. ', and leaves no room')
  end
  local weight, limit = leases.demand(parent.lease, parent.index)
  return { token = parent.lease.tokens[parent.index], weight = weight, limit = limit, askedLimit = new.limit }
end

return { decide = decide }
