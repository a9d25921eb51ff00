-- Bundles let a process renew many leases in one step. In the main hash, 'B<id>' is a bundle's record.
--
-- A lease in a bundle lapses when the bundle does. Its own deadline is far off. That one is for the
-- first release, which knows nothing of bundles, and so errs by keeping the key taken.

local codec = require 'lock.gen.bundle_record'
local context = require 'core.store.context'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local timers = require 'core.waiting.timers'

-- Nobody can know when a damaged bundle lapses. Its leases last to their own deadlines, and cannot be prolonged.
local function decode(text)
  local intact, bundle = pcall(codec.decode, text)
  if intact then return bundle end
  return { deadline = context.now + context.LEEWAY, size = 0, joins = -1 }
end

local stored = records.new(main, 'B', { decode = decode, encode = codec.encode, BLANK = codec.BLANK })

local bundles = {}

function bundles.deadlineOf(id)
  local bundle = records.find(stored, id)
  return bundle and bundle.deadline or 0
end

-- Extends a bundle to a full ttl, and returns it. Returns nil if it has lapsed, or if it has had fewer than
-- the joins that its process was told of. A failover has then lost one, and that lease is not being renewed.
function bundles.prolong(id, joins, ttl)
  local bundle = records.find(stored, id)
  if not bundle or bundle.deadline <= context.now or bundle.joins < joins then return nil end
  bundle.deadline = math.max(bundle.deadline, context.now + ttl)
  bundle.changed = true
  return bundle
end

-- Counts one more lease in a bundle, which is made if it is new. Reports whether it could, as prolong does.
function bundles.join(id, joins, ttl)
  if joins == 0 and not records.find(stored, id) then
    records.add(stored, id).deadline = context.now + ttl
    timers.set('B' .. id, context.now + ttl)
  end
  local bundle = bundles.prolong(id, joins, ttl)
  if not bundle then return false end
  bundle.size = bundle.size + 1
  bundle.joins = bundle.joins + 1
  return true
end

function bundles.leave(id)
  local bundle = records.find(stored, id)
  if not bundle or bundle.joins < 0 then return end
  bundle.size = bundle.size - 1
  bundle.changed = true
  if bundle.size > 0 then return end
  records.remove(stored, id)
  timers.clear('B' .. id)
end

-- Has a bundle lapse at its present deadline. Its process hears so, and renews its leases by other means.
function bundles.retire(id)
  local bundle = records.find(stored, id)
  if not bundle then return end
  bundle.joins = -1
  bundle.changed = true
end

-- Answers a bundle's timer.
function bundles.check(id)
  local deadline = bundles.deadlineOf(id)
  if deadline > context.now then
    timers.set('B' .. id, deadline)
  elseif deadline > 0 then
    records.remove(stored, id)
    require('core.waiting.orphan_scan').request()
  end
end

return bundles
