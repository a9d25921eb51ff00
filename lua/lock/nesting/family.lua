-- A family is an outermost lease, its root, and all those nested under it. In the main hash,
-- 'f<the root's secret>' lists the secrets of the nested ones.

local hash = require 'core.store.hash'
local leases = require 'lock.lease.leases'
local main = require('core.store.scope').main
local text = require 'core.store.text'

local family = {}

function family.rootOf(lease)
  return string.match(lease.ancestors, '^[^' .. LIST .. ']+') or lease.secret
end

-- Takes the secret of any lease of a family, or of a root that has ended.
function family.rootNamedBy(secret)
  local lease = leases.find(secret)
  return lease and family.rootOf(lease) or secret
end

local function nestedUnder(root)
  return text.split(hash.get(main, 'f' .. root) or '', LIST)
end

-- Returns the secrets of all the nested leases in a lease's family.
function family.nested(lease)
  return nestedUnder(family.rootOf(lease))
end

-- Returns the leases of a root's family that have not been released, each after those that it is nested in.
-- 'find' takes a secret, and returns its lease if that counts.
function family.members(root, find)
  local secrets = nestedUnder(root)
  table.insert(secrets, 1, root)
  local members = {}
  for _, secret in ipairs(secrets) do
    local lease = find(secret)
    if lease and not leases.isReleased(lease) then members[#members + 1] = lease end
  end
  return members
end

-- Secrets are random and of one length, so finding one in the list's text cannot be a coincidence.
function family.isNestedIn(lease, secret)
  return string.find(lease.ancestors, secret, 1, true) ~= nil
end

local function store(lease, secrets)
  local field = 'f' .. family.rootOf(lease)
  if secrets[1] then
    hash.put(main, field, table.concat(secrets, LIST))
  else
    hash.drop(main, field)
  end
end

function family.join(lease)
  local secrets = family.nested(lease)
  secrets[#secrets + 1] = lease.secret
  store(lease, secrets)
end

-- Is join for a lease that is put back, which may come after those that are nested in it.
function family.rejoin(lease)
  local secrets = family.nested(lease)
  local place = #secrets + 1
  for i = #secrets, 1, -1 do
    local other = leases.find(secrets[i])
    if other and family.isNestedIn(other, lease.secret) then place = i end
  end
  table.insert(secrets, place, lease.secret)
  store(lease, secrets)
end

-- Takes a lease that ends, or is released, out of its family. A root need leave only if it has branched.
function family.leave(lease)
  local others = {}
  for _, secret in ipairs(family.nested(lease)) do
    if secret ~= lease.secret then others[#others + 1] = secret end
  end
  store(lease, others)
  if others[1] then return end
  local root = family.rootOf(lease)
  local outermost = root ~= lease.secret and leases.find(root)
  if not outermost or leases.isReleased(outermost) then require('lock.nesting.branches').bequeath(root) end
end

-- An orphan keeps its keys until its own deadline, which its holder is counting on, but can no longer be renewed.
function family.orphan(lease, byLapse)
  if not leases.isOrphaned(lease) then lease.marks = lease.marks .. (byLapse and 'dl' or 'd') end
  if not byLapse then lease.marks = string.gsub(lease.marks, 'l', '') end
  lease.changed = true
  if leases.awaitedKey(lease) then require('core.waiting.wakes').send(lease.channel, lease.secret) end
end

-- Orphans the leases inside a lost one.
function family.markOrphaned(lost, byLapse)
  for _, secret in ipairs(family.nested(lost)) do
    local inner = leases.find(secret)
    if inner and family.isNestedIn(inner, lost.secret) then family.orphan(inner, byLapse) end
  end
end

-- Orphans the leases that have re-entered a lease's keys. They have its tokens.
function family.orphanReentries(outer)
  local isOuters = {}
  for _, token in ipairs(outer.tokens) do isOuters[token] = true end
  for _, secret in ipairs(family.nested(outer)) do
    local inner = leases.find(secret)
    for _, token in ipairs(inner and family.isNestedIn(inner, outer.secret) and inner.tokens or {}) do
      if isOuters[token] then
        family.orphan(inner)
        break
      end
    end
  end
end

return family
