-- What a heartbeat or a tick does for a scope: it fires the timers that are due, and carries on the orphan scan.
--
-- A program's 'maintenance' returns a module with these, and with what core/waiting/repair.lua needs:
--   fireTimer(letter, name)      does what is due for a timer's subject
--   WAITER_FIELDS                the pattern of the main hash's fields that lead to waiters
--   clearIfLapsed(field, value)  removes the waiter that such a field leads to, if it has lapsed
--   nextDue()                    returns when the program's housekeeping will next have something to do

local budget = require 'core.waiting.budget'
local context = require 'core.store.context'
local liveness = require 'core.waiting.liveness'
local orphan_scan = require 'core.waiting.orphan_scan'
local presence = require 'core.waiting.presence'
local text = require 'core.store.text'
local timers = require 'core.waiting.timers'

local MAX_TIMERS = 128

local function removeProcessIfLapsed(channel)
  local process = presence.find(channel)
  if not process then return end
  local deadline = presence.deadlineOf(channel)
  if deadline > context.now then
    timers.set(presence.TIMER .. channel, deadline)
    return
  end
  if presence.mayHaveWaiters(process) then orphan_scan.request() end
  presence.remove(channel, process)
  require('core.waiting.wakes').forget(channel)
end

local function fireTimers(maintenance, from, to)
  for _, subject in ipairs(timers.take(from, to, MAX_TIMERS)) do
    local letter, name = string.sub(subject, 1, 1), string.sub(subject, 2)
    if letter == presence.TIMER then
      removeProcessIfLapsed(name)
    else
      maintenance.fireTimer(letter, name)
    end
  end
end

-- If a grace has ended early, the lines that were paused until its end can move.
local function firePausedTimers(maintenance)
  local state = liveness.get()
  if state.awaitedProcesses > 0 then return end
  for _, graceEnd in ipairs({ state.graceUntil, liveness.confirmedGraceUntil(state) }) do
    if graceEnd > context.now then fireTimers(maintenance, text.digits(graceEnd), text.digits(graceEnd)) end
  end
end

-- Returns when there will next be something to do, or infinity.
local function run(program)
  local maintenance = program.maintenance()
  fireTimers(maintenance, '-inf', context.nowText)
  firePausedTimers(maintenance)
  program.serveWaiters()
  local isScanning = orphan_scan.advance(maintenance)
  program.serveWaiters()
  if isScanning or budget.behind then return context.now end
  return math.min(timers.next(), maintenance.nextDue())
end

return { run = run }
