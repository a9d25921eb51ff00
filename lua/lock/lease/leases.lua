-- Leases. In the main hash, 'l<secret>' is a lease's record, and the sorted set 'deadlines' scores
-- each secret by when to look whether it has lapsed.
--
-- A lease takes its keys in order, and has a token for each that it holds. Until it holds
-- them all it is queued on the next.
--
-- A lease that is shared, weighted or bounded has 'terms'.
--
-- Its marks are letters:
--   a      it adds keys of its own
--   d      it is orphaned
--   l      it is orphaned only because an outer lease lapsed: see lock/steps/reinstate.lua
--   o      it is the root of a family that has, or had, a branch: see lock/nesting/branches.lua
--   r      it is released, and only waits out its least time: see minHold in its terms
--   w      it has not collected its keys, and also lapses with its process: see core/waiting/presence.lua
--   b<id>  it lapses with that bundle, whose id is its deadline: see lock/lease/bundles.lua

local codec = require 'lock.gen.lease_record'
local context = require 'core.store.context'
local hash = require 'core.store.hash'
local keys = require 'lock.gen.keys'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

-- A lease whose record is damaged reads as an orphan with no keys. It cannot be renewed, but the
-- locks that list it stay taken until its deadline, which its holder is counting on.
local function decode(stored)
  local intact, lease = pcall(codec.decode, stored)
  -- Reading a lease takes time for each of its keys, and so does nearly everything that is then done with it.
  if intact and lease.keys[2] then require('core.waiting.budget').exert(#lease.keys) end
  if intact and lease.keys[1] and tonumber(lease.ttl) and tonumber(lease.deadline) then return lease end
  return { keys = {}, tokens = {}, ancestors = '', marks = 'd', owner = '' }
end

-- Puts '?' in the place of the first two fields, the keys and the tokens, which may be long.
-- A lease with terms keeps them, as they say which of its weights is for which key.
local function decodeBriefly(stored)
  local keysEnd = string.find(stored, FIELD, 1, true)
  local tokensEnd = keysEnd and string.find(stored, FIELD, keysEnd + 1, true)
  if not tokensEnd or keysEnd == 1 then return decode(stored) end
  local brief = decode('?' .. FIELD .. '?' .. string.sub(stored, tokensEnd))
  return brief.terms and decode(stored) or brief
end

local stored = records.new(main, 'l', { decode = decode, encode = codec.encode })
local deadlines = sorted_set.new(keys.deadlines)

local leases = {}

-- Gives a lease whose record is damaged its deadline, and its bundle if it has one.
local function recoverDeadline(lease)
  local score = tonumber(redis.call('ZSCORE', keys.deadlines, lease.secret) or 0)
  lease.deadline = text.digits(score)
  if score >= require('lock.lease.bundles').LOWEST_ID then lease.marks = lease.marks .. 'b' .. lease.deadline end
end

-- Returns a lease, lapsed or not, or nil.
function leases.find(secret)
  local lease = records.find(stored, secret)
  if not lease then return nil end
  lease.secret = secret
  if not lease.deadline then recoverDeadline(lease) end
  return lease
end

-- Has find leave out the keys and tokens of leases. It is only for a read, which stores nothing.
function leases.skipKeys()
  stored.codec = { decode = decodeBriefly }
end

function leases.add(lease)
  records.add(stored, lease.secret, lease)
end

-- Is add and setDeadline for a record that is text already.
function leases.addText(secret, record, deadline)
  hash.put(main, 'l' .. secret, record)
  sorted_set.put(deadlines, secret, deadline)
end

function leases.bundleOf(lease)
  return (string.match(lease.marks, 'b(%d+)'))
end

function leases.livesByProcess(lease)
  return string.find(lease.marks, 'w', 1, true) ~= nil
end

function leases.leaveBundle(lease)
  local bundle = leases.bundleOf(lease)
  if bundle then require('lock.lease.bundles').leave(bundle) end
end

function leases.remove(secret)
  records.remove(stored, secret)
  sorted_set.remove(deadlines, secret)
end

-- Returns the weight and the limit with which a lease holds its i-th key, or waits for it.
function leases.demand(lease, i)
  local terms = lease.terms
  if not terms then return 0, 0 end
  return terms.weights[i] + 0, terms.limits[i] + 0
end

-- Is demand as the lease's caller gave it, which can be less for a key that it has re-entered.
function leases.asked(lease, i)
  local terms = lease.terms
  if not (terms and terms.askedWeights[i]) then return leases.demand(lease, i) end
  return terms.askedWeights[i] + 0, terms.askedLimits[i] + 0
end

-- Has a lease with terms hold its i-th key in another way than it asked for.
function leases.holdAs(lease, i, weight, limit)
  local terms = lease.terms
  terms.weights[i] = text.digits(weight)
  terms.limits[i] = text.digits(limit)
  lease.changed = true
end

-- Returns the place of a key among a lease's, or nil. A batch may ask about every one, so the places are kept.
function leases.indexOf(lease, key)
  if not lease.places then
    lease.places = {}
    for i, own in ipairs(lease.keys) do lease.places[own] = i end
  end
  return lease.places[key]
end

-- Reports whether a lease asked only to read its i-th key.
function leases.onlyReads(lease, i)
  local weight, limit = leases.asked(lease, i)
  return weight > 0 and limit == 0
end

function leases.hasMaxHold(lease)
  return lease.terms ~= nil and lease.terms.maxHold > 0
end

function leases.isBounded(lease)
  return lease.terms ~= nil and (lease.terms.maxHold > 0 or lease.terms.minHold > 0)
end

-- Returns until when a lease keeps its keys even if it is released, or 0.
function leases.keptUntil(lease)
  local terms = lease.terms
  return terms and terms.began > 0 and terms.began + terms.minHold or 0
end

local function withinBounds(lease, deadline)
  local terms = lease.terms
  if terms.began > 0 and terms.maxHold > 0 then deadline = math.min(deadline, terms.began + terms.maxHold) end
  return math.max(deadline, leases.keptUntil(lease))
end

-- Gives a lease a new deadline, and the mark, if any, of what else it lapses with.
function leases.setDeadline(lease, deadline, mark)
  if lease.marks ~= 'a' then
    leases.leaveBundle(lease)
    lease.marks = string.gsub(lease.marks, '[wb]%d*', '')
  end
  if mark then lease.marks = lease.marks .. mark end
  if lease.terms then deadline = withinBounds(lease, deadline) end
  lease.deadline = text.digits(deadline)
  lease.changed = true
  sorted_set.put(deadlines, lease.secret, lease.deadline)
end

-- Returns the ms until a lease lapses, which is at most 0 once it has.
function leases.timeLeft(lease)
  local deadline, marks = lease.deadline + 0, lease.marks
  if marks == 'a' then return deadline - context.now end
  local bundle = leases.bundleOf(lease)
  if bundle then
    deadline = math.min(deadline, require('lock.lease.bundles').deadlineOf(bundle))
  elseif leases.livesByProcess(lease) then
    deadline = math.min(deadline, require('core.waiting.presence').deadlineOf(lease.channel))
  end
  return deadline - context.now
end

-- Has housekeeping look at a lease when it would lapse with its process, which is sooner than a scan would find it.
function leases.watch(lease)
  sorted_set.put(deadlines, lease.secret, text.digits(context.now + leases.timeLeft(lease)))
end

-- Returns the key on which a lease is queued, or nil if it holds all its keys.
function leases.awaitedKey(lease)
  return lease.keys[#lease.tokens + 1]
end

function leases.addsKeys(lease)
  return string.find(lease.marks, 'a', 1, true) ~= nil
end

function leases.isOrphaned(lease)
  return string.find(lease.marks, 'd', 1, true) ~= nil
end

function leases.hasBranched(lease)
  return lease.marks ~= 'a' and string.find(lease.marks, 'o', 1, true) ~= nil
end

function leases.isReleased(lease)
  return string.find(lease.marks, 'r', 1, true) ~= nil
end

function leases.view(lease)
  local left = leases.timeLeft(lease)
  -- A least time can be longer than the ttl, which is what the holder must renew by.
  if lease.terms then left = math.min(left, lease.ttl + 0) end
  return require('lock.gen.lease_view').encode(lease.secret, left, lease.tokens, lease.keys)
end

-- Is view, and then the lease's record, from which lock/steps/reassert.lua can put it back.
function leases.describe(lease)
  return leases.view(lease) .. PART .. codec.encode(lease)
end

return leases
