-- What a scope knows of its processes as a whole: the record 'Liveness' of the main hash.
--
-- Redis cannot tell its own outage from the death of every process that had waiters. So after such
-- a silence they all get a grace, in which none lapses and none of their waiters is served. The grace
-- ends as soon as each has caught up. One silence gets one grace, which bounds what the dead can cost.
--
-- Once one process has come back, the silence is known to have been an outage, and the others get longer.
-- Clients can hear of a failover seconds apart.

local context = require 'core.store.context'
local main = require('core.store.scope').main
local records = require 'core.store.records'

-- After a short silence a grace is shorter too, so that the two together come to 3 s.
local GRACE_PAST_SILENCE = 500
local CONFIRMED_GRACE = 6000
-- An outage of 30 s, and the time to notice that it has ended.
local LONGEST_SILENCE = 40000

local function isEmpty(state)
  return state.activeProcesses <= 0 and state.scanCursor == ''
end

local stored = records.new(main, '', records.forgiving(require 'core.gen.liveness_record'), isEmpty)

local function beginGrace(state, silence)
  state.silentFrom = state.heardAt
  state.graceFrom = context.now
  state.graceUntil = context.now + math.min(silence + GRACE_PAST_SILENCE, context.HEARTBEAT)
  state.outageConfirmed = false
  state.awaitedProcesses = state.activeProcesses
  state.hadGrace = true
  state.changed = true
end

-- Returns when the latest grace ends if its silence proves to have been an outage.
local function confirmedGraceUntil(state)
  return state.graceFrom + CONFIRMED_GRACE
end

-- Returns whichever end of the latest grace comes next.
local function pausedUntil(state)
  if state.outageConfirmed and state.graceUntil <= context.now then return confirmedGraceUntil(state) end
  return state.graceUntil
end

local function load()
  local state = records.find(stored, 'Liveness') or records.add(stored, 'Liveness')
  local silence = context.now - state.heardAt
  local mayBeOutage = silence > context.SILENCE and silence <= LONGEST_SILENCE
  if mayBeOutage and state.activeProcesses > 0 and not state.hadGrace then beginGrace(state, silence) end
  if state.awaitedProcesses > 0 and pausedUntil(state) <= context.now then
    state.awaitedProcesses = 0
    state.changed = true
  end
  return state
end

-- Returns the record. A grace that is due to begin or end has done so.
local function get()
  return stored.byId.Liveness or load()
end

return { get = get, pausedUntil = pausedUntil, confirmedGraceUntil = confirmedGraceUntil }
