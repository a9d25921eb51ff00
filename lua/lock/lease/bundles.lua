-- Bundles let a process renew many leases in one step. In the main hash, 'B<id>' is a bundle's record.
--
-- A lease in a bundle lapses when the bundle does. The sorted set 'deadlines' has 'bundle:<id>' at that time.
-- An id is a number that is later than any time, and it stands for the deadline of each of the bundle's leases.
-- So housekeeping never comes to them while the bundle lasts, and finds them all by that score once it has lapsed.

local codec = require 'lock.gen.bundle_record'
local context = require 'core.store.context'
local keys = require 'lock.gen.keys'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

-- A damaged record reads as that of a retired bundle, whose deadline has to be looked up.
local function decode(stored)
  local intact, bundle = pcall(codec.decode, stored)
  return intact and bundle or { retired = true, size = 0, joins = 0 }
end

local stored = records.new(main, 'B', { decode = decode, encode = codec.encode, BLANK = codec.BLANK })
local deadlines = sorted_set.new(keys.deadlines)

local bundles = { LOWEST_ID = 1e15 }

local function find(id)
  local bundle = records.find(stored, id)
  if bundle and not bundle.deadline then
    bundle.deadline = tonumber(redis.call('ZSCORE', keys.deadlines, 'bundle:' .. id) or 0)
  end
  return bundle
end

function bundles.deadlineOf(id)
  local bundle = find(id)
  return bundle and bundle.deadline or 0
end

-- Reports whether a bundle has had fewer joins or releases than its process was told of. A failover has then lost a
-- join, and that lease is not being renewed; or a release, and that lease would be renewed for ever. The two are
-- counted apart, as a release that the process has not heard of yet would otherwise hide a lost join.
local function hasLostAny(bundle, answered)
  return bundle.joins < answered.joins or bundle.joins - bundle.size < answered.releases
end

local function extend(id, bundle, ttl)
  if bundle.deadline >= context.now + ttl then return end
  bundle.deadline = context.now + ttl
  bundle.changed = true
  sorted_set.put(deadlines, 'bundle:' .. id, text.digits(bundle.deadline))
end

-- Extends a bundle to a full ttl, and returns it. Returns nil if it has ended, or lacks any of the 'joins' and
-- 'releases' that have been answered.
function bundles.prolong(id, answered, ttl)
  local bundle = find(id)
  if not bundle or bundle.retired or bundle.deadline <= context.now or hasLostAny(bundle, answered) then return nil end
  extend(id, bundle, ttl)
  return bundle
end

-- Extends a bundle even if it has lapsed, as its renewals may have been lost. Reports whether it could.
function bundles.revive(id, ttl)
  local bundle = find(id)
  if not bundle or bundle.retired then return false end
  extend(id, bundle, ttl)
  return true
end

-- Counts one more lease in a bundle, which is made if it is new. Reports whether it could, as prolong does.
function bundles.join(id, answered, ttl)
  if answered.joins == 0 and not find(id) then extend(id, records.add(stored, id), ttl) end
  local bundle = bundles.prolong(id, answered, ttl)
  if not bundle then return false end
  bundle.size = bundle.size + 1
  bundle.joins = bundle.joins + 1
  bundle.changed = true
  return true
end

function bundles.remove(id)
  records.remove(stored, id)
  sorted_set.remove(deadlines, 'bundle:' .. id)
end

function bundles.leave(id)
  local bundle = find(id)
  if not bundle or bundle.retired then return end
  bundle.size = bundle.size - 1
  bundle.changed = true
  if bundle.size == 0 then bundles.remove(id) end
end

-- Has a bundle lapse at its present deadline. Its process hears so, and renews its leases by other means.
function bundles.retire(id)
  local bundle = find(id)
  if not bundle then return end
  bundle.retired = true
  bundle.changed = true
end

-- Returns the id in a member of 'deadlines', or nil if that is a lease's secret.
function bundles.idIn(member)
  return (string.match(member, '^bundle:(%d+)$'))
end

-- Returns the secrets of up to 'limit' of a bundle's leases, as Redis has them.
function bundles.secrets(id, limit)
  return redis.call('ZRANGEBYSCORE', keys.deadlines, id, id, 'LIMIT', '0', limit)
end

return bundles
