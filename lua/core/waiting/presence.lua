-- The processes that have waiters in the scope. In the main hash, 'W<channel>' is a process's record, and
-- the timer of that name looks whether it has lapsed.
--
-- A waiter lives as long as its process sends heartbeats, and no longer than its own wait. So a crowd
-- costs no more than one caller.

local context = require 'core.store.context'
local liveness = require 'core.waiting.liveness'
local main = require('core.store.scope').main
local records = require 'core.store.records'

local stored = records.new(main, 'W', records.forgiving(require 'core.gen.process_record'))

local presence = {
  TIMER = 'W',
  -- A process's stamp until its first heartbeat.
  NO_STAMP = '0',
  -- A stamp that no heartbeat has. The scope may have other waiters of the process than it thinks.
  IN_DOUBT = '-1',
}

function presence.find(channel)
  return records.find(stored, channel)
end

-- Reports whether a grace is running that began while this process had waiters.
local function isInGrace(process)
  local state = liveness.get()
  return state.awaitedProcesses > 0 and process.active and process.since < state.graceFrom
end

-- Reports whether a grace is waiting for this process to catch up.
function presence.isAwaited(process)
  return isInGrace(process) and process.resumed ~= liveness.get().graceFrom
end

-- Returns the time until which a process's waiters must not be served, or nil.
function presence.pausedUntil(channel)
  local state = liveness.get()
  local process = state.awaitedProcesses > 0 and presence.find(channel)
  return process and isInGrace(process) and liveness.pausedUntil(state) or nil
end

-- Returns when a process lapses, which is 0 if it is not known.
function presence.deadlineOf(channel)
  local process = presence.find(channel)
  if not process then return 0 end
  if isInGrace(process) then return math.max(process.deadline, liveness.pausedUntil(liveness.get())) end
  return process.deadline
end

-- Returns when a waiter lapses.
function presence.deadlineOfWaiter(waiter)
  return math.min(waiter.deadline, presence.deadlineOf(waiter.channel))
end

-- Notes that a process has collected whatever the outage kept from it.
function presence.resume(process)
  if not presence.isAwaited(process) then return end
  local state = liveness.get()
  process.resumed = state.graceFrom
  process.changed = true
  state.awaitedProcesses = state.awaitedProcesses - 1
  state.changed = true
end

local function setActive(process, active)
  if active == process.active then return end
  if not active then presence.resume(process) end
  local state = liveness.get()
  process.active = active
  state.activeProcesses = math.max(state.activeProcesses + (active and 1 or -1), 0)
  state.changed = true
end

-- Reports whether a process may still have waiters in the scope.
function presence.mayHaveWaiters(process)
  return process.active or process.stamp == presence.IN_DOUBT
end

-- Starts the calling process's presence, or starts it again after a break. During a break some of its waiters may
-- have been cleared away, and others not.
local function begin(process)
  local inDoubt
  if process then
    inDoubt = presence.mayHaveWaiters(process)
  else
    inDoubt = liveness.get().scanCursor ~= '' -- the scan may be for an earlier record of this process
    process = records.add(stored, context.channel)
    require('core.waiting.timers').set(presence.TIMER .. context.channel, context.now + context.HEARTBEAT)
  end
  process.since = context.now
  process.stamp = inDoubt and presence.IN_DOUBT or presence.NO_STAMP
  return process
end

-- Keeps the calling process alive for another heartbeat, and returns it. Saying that it is not 'active' does not
-- shorten its life, as a caller of its may have a place of which it has yet to hear.
function presence.renew(active)
  local state = liveness.get() -- first, so that it sees the silence which this call ends
  local process = presence.find(context.channel)
  if process and isInGrace(process) then state.outageConfirmed = true end
  local isUnbroken = process and process.active and presence.deadlineOf(context.channel) > context.now
  if not isUnbroken then process = begin(process) end
  -- A grace also covers a process that lapsed just before it, by when some of its waiters may have been passed over.
  if isUnbroken and process.deadline <= state.silentFrom + context.SILENCE then process.stamp = presence.IN_DOUBT end
  setActive(process, active)
  process.deadline = context.now + context.HEARTBEAT
  process.changed = true
  state.heardAt = context.now
  -- One that leaves during a grace has shown that Redis is back, so the silence after it is no new outage.
  state.hadGrace = not active and state.awaitedProcesses > 0
  state.changed = true
  return process
end

-- Makes sure that the calling process is present, for a call that takes or keeps a place.
function presence.ensure(isNewWaiter)
  local process = presence.find(context.channel)
  local isRecent = process and process.active and process.deadline - context.now >= context.HEARTBEAT - context.SILENCE
  if not isRecent then process = presence.renew(true) end
  if isNewWaiter and not process.hasNewWaiter then
    process.hasNewWaiter = true
    process.changed = true
  end
end

-- Reports whether a heartbeat which says that the calling process has no waiters is out of date.
--
-- A process learns of a waiter only from the reply to its arrival, and heartbeats go on a connection of their own.
-- So this one may have been sent before that reply came, and the waiter's own heartbeat may even have passed it.
-- If it were believed and an outage followed, no grace would cover that waiter.
function presence.isOvertaken(stamp)
  local process = presence.find(context.channel)
  return process ~= nil and process.active and (process.hasNewWaiter or process.stamp + 0 >= stamp + 0)
end

function presence.remove(channel, process)
  setActive(process, false)
  records.remove(stored, channel)
end

return presence
