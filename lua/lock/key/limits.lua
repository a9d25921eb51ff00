-- The limits that a key's permits came with, which differ while a deploy changes the limit.
--
-- A lock's 'sharing' has the lowest as its capacity. It lists each higher one with the weight that came with it, in
-- no order. The rest of the weight in use came with the capacity, so the lists are empty while all holders agree.

local text = require 'core.store.text'

-- A holder that comes or goes reads through the lists.
local MAX_LIMITS = 256

local limits = {}

local function placeOf(sharing, limit)
  local wanted = text.digits(limit)
  for i, listed in ipairs(sharing.higherLimits) do
    if listed == wanted then return i end
  end
  return nil
end

local function weightAtCapacity(sharing)
  local weight = sharing.used
  for _, higher in ipairs(sharing.higherWeights) do weight = weight - higher end
  return weight
end

local function unlist(sharing, at)
  table.remove(sharing.higherLimits, at)
  table.remove(sharing.higherWeights, at)
end

-- Changes the weight that is listed for a limit. A limit that is left with none leaves the lists.
local function count(sharing, limit, change)
  local at = placeOf(sharing, limit) or #sharing.higherLimits + 1
  local weight = (sharing.higherWeights[at] or 0) + change
  sharing.higherLimits[at] = text.digits(limit)
  sharing.higherWeights[at] = text.digits(math.max(weight, 0))
  if weight <= 0 then unlist(sharing, at) end
end

local function raiseCapacity(sharing)
  local lowest = 1
  for i, limit in ipairs(sharing.higherLimits) do
    if limit + 0 < sharing.higherLimits[lowest] + 0 then lowest = i end
  end
  sharing.capacity = sharing.higherLimits[lowest] + 0
  unlist(sharing, lowest)
end

-- Reports whether the lists can take a permit whose limit is not the capacity.
function limits.canList(sharing, limit)
  return #sharing.higherLimits + 1 < MAX_LIMITS or placeOf(sharing, limit) ~= nil
end

-- Notes a new permit whose limit is not the capacity, before its weight counts as used.
function limits.add(sharing, weight, limit)
  if limit > sharing.capacity then return count(sharing, limit, weight) end
  count(sharing, sharing.capacity, weightAtCapacity(sharing))
  sharing.capacity = limit
end

-- Notes the end of a permit, once its weight has been given back. If its limit is nil, as its lease's record was
-- damaged, all who remain count as having the lowest. That errs by admitting too few.
function limits.remove(sharing, weight, limit)
  if not limit then
    sharing.higherLimits = {}
    sharing.higherWeights = {}
    return
  end
  if limit ~= sharing.capacity then count(sharing, limit, -weight) end
  if sharing.higherLimits[1] and weightAtCapacity(sharing) <= 0 then raiseCapacity(sharing) end
end

return limits
