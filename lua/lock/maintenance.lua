-- The maintenance of a namespace of locks: see core/waiting/maintenance.lua and core/waiting/repair.lua.
-- The timer 'k<key>' is for a key that is free and has a queue. A waiter is stored under its lease's secret.

local bundles = require 'lock.lease.bundles'
local context = require 'core.store.context'
local handoff = require 'lock.granting.handoff'
local hash = require 'core.store.hash'
local keys = require 'lock.gen.keys'
local leases = require 'lock.lease.leases'
local main = require('core.store.scope').main
local timers = require 'core.waiting.timers'

local maintenance = { WAITER_FIELDS = 'l*' }

function maintenance.fireTimer(letter, key)
  if letter == 'k' then handoff.reconsider(key) end
end

function maintenance.clearIfLapsed(field)
  handoff.findLive(string.sub(field, 2))
end

function maintenance.nextDue()
  local dueAt = timers.nextIn(keys.deadlines)
  -- That is no time, but a lease whose bundle has lapsed.
  if dueAt >= bundles.LOWEST_ID and dueAt < math.huge then return context.now + context.HEARTBEAT end
  return dueAt
end

function maintenance.wantWaiter(secret)
  hash.want(main, 'l' .. secret)
end

function maintenance.findWaiter(secret)
  local lease = leases.find(secret)
  if not (lease and leases.livesByProcess(lease)) then return nil end
  return lease.channel, secret
end

function maintenance.removeWaiter(secret)
  local lease = leases.find(secret)
  if leases.awaitedKey(lease) then return handoff.endLease(lease, false) end
  -- Its caller may have collected the keys in a step that was lost, and be using them.
  handoff.startTerm(lease)
end

-- Decoding a page of leases could take too long, so this also finds the process's leases that wait for nothing.
function maintenance.waiterAt(field, stored)
  if not string.find(stored, FIELD .. context.channel .. FIELD, 1, true) then return nil end
  local secret = string.sub(field, 2)
  return secret, secret
end

return maintenance
