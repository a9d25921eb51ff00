-- The processes that have waiters in the scope. In the main hash, 'W<channel>' is a process's record.
--
-- A waiter lives as long as its process sends heartbeats, so a crowd costs no more than one caller. Its
-- own deadline is far off. That one is for the first release, which knows nothing of processes.

local context = require 'core.store.context'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local roll = require 'core.waiting.liveness'

local stored = records.new(main, 'W', records.forgiving(require 'core.gen.process_record'))

local presence = {}

function presence.find(channel)
  return records.find(stored, channel)
end

-- Reports whether a grace is running that began while this process had waiters.
local function isExcused(process)
  return roll().awaited > 0 and process.active and process.since < roll().graceFrom
end

function presence.isAwaited(process)
  return isExcused(process) and process.resumed ~= roll().graceFrom
end

-- Returns the time until which a process's waiters must not be served, or nil.
function presence.pausedUntil(channel)
  local process = roll().awaited > 0 and presence.find(channel)
  return process and isExcused(process) and roll().pausedUntil or nil
end

-- Returns when a process lapses, which is 0 if it is not known.
function presence.deadlineOf(channel)
  local process = presence.find(channel)
  if not process then return 0 end
  return isExcused(process) and math.max(process.deadline, roll().pausedUntil) or process.deadline
end

-- Reports whether a waiter in a line may be one of the first release. Those poll, and so have a near deadline.
function presence.pollsForItself(waiter)
  return waiter.deadline - context.now <= context.HEARTBEAT
end

-- Returns when a waiter in a line lapses.
function presence.deadlineOfWaiter(waiter)
  if presence.pollsForItself(waiter) then return waiter.deadline end
  return math.min(waiter.deadline, presence.deadlineOf(waiter.channel))
end

-- Notes that a process has collected whatever the outage kept from it.
function presence.resume(process)
  if not presence.isAwaited(process) then return end
  process.resumed = roll().graceFrom
  process.changed = true
  roll().awaited = roll().awaited - 1
  roll().changed = true
end

local function setActive(process, active)
  if active == process.active then return end
  if not active then presence.resume(process) end
  process.active = active
  roll().active = math.max(roll().active + (active and 1 or -1), 0)
  roll().changed = true
end

-- Keeps the calling process alive for another heartbeat, and returns it. Saying that it is not 'active' does not
-- shorten its life, because one of its calls may have joined a line since it said so.
function presence.renew(active)
  local channel = context.channel
  local all = roll() -- first, so that it sees the silence which this call ends
  local process = presence.find(channel)
  local unbroken = process and process.active and presence.deadlineOf(channel) > context.now
  if not process then
    process = records.add(stored, channel)
    require('core.waiting.timers').set('W' .. channel, context.now + context.HEARTBEAT)
  end
  if isExcused(process) then all.confirmed = true end
  if not unbroken then process.since = context.now end
  setActive(process, active)
  process.deadline = context.now + context.HEARTBEAT
  process.changed = true
  all.heardAt = context.now
  -- One that leaves during a grace has shown that Redis is back, so the silence after it is no new outage.
  all.graced = not active and all.awaited > 0
  all.changed = true
  return process
end

-- Makes sure that the calling process is present, for a call that takes or keeps a place.
function presence.enrol()
  local process = presence.find(context.channel)
  local recent = process and process.active and process.deadline - context.now >= context.HEARTBEAT - context.SILENCE
  if not recent then presence.renew(true) end
end

function presence.remove(channel, process)
  setActive(process, false)
  records.remove(stored, channel)
end

return presence
