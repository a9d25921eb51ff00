-- Nested leases. A lease and all those under it act as one holder, so between
-- them they must take keys in order, and only one branch may be adding keys.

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

-- Returns a lease if it may be renewed or nested in, or nil.
local function sound(secret)
  local l = live(secret)
  if not l or #l.tokens < #l.keys then return end
  for _, outer in ipairs(split(l.ancestors, LIST)) do live(outer) end
  if not find(l.marks, 'd', 1, true) and holdsAll(l) then return l end
end

local function heldOutside(l, key)
  for _, holder in ipairs(lockOf(key).holders) do
    if find(l.ancestors, holder, 1, true) then return true end
  end
  return false
end

-- Places a new lease under a parent. Returns how many of its keys it re-enters, or nil and a refusal.
local function nest(l, parentSecret)
  local parent = sound(parentSecret)
  if not parent then return nil, refuse('lease_lost', 'the parent lease has ended') end
  l.ancestors = parent.ancestors == '' and parentSecret or parent.ancestors .. LIST .. parentSecret
  local family = nestedUnder(rootOf(l))
  if #family >= MAX_NESTED or #split(l.ancestors, LIST) > MAX_NESTED then
    return nil, refuse('invalid', 'parent already has ' .. MAX_NESTED .. ' nested leases', 'parent')
  end
  local held = 0
  while held < #l.keys and heldOutside(l, l.keys[held + 1]) do held = held + 1 end
  local first = l.keys[held + 1]
  if not first then
    l.marks = ''
    return held
  end
  family[#family + 1] = rootOf(l)
  for _, secret in ipairs(family) do
    local other = live(secret)
    if other and find(other.marks, 'a', 1, true) and not find(l.ancestors, secret, 1, true) then
      return nil, refuse('lock_order', 'a sibling lease is adding or holding keys')
    elseif other and not sortsBefore(other.keys[#other.keys], first) then
      return nil, refuse('lock_order', 'new keys must sort after every key that is held')
    end
  end
  return held
end

local function enrol(l)
  local family = nestedUnder(rootOf(l))
  family[#family + 1] = l.secret
  put(main, 'f' .. rootOf(l), concat(family, LIST))
end
