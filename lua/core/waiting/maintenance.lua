-- What a heartbeat or a tick does for a scope: it fires the timers that are due, and carries on the patrol.
--
-- It takes the program, whose 'duties' returns a module with:
--   fire     takes the letter and the name of a timer's subject
--   visit    takes a field that the patrol has come to, and its value
--   nextDue  returns when its housekeeping will next have something to do
-- It returns when there will next be something to do, or infinity.

local budget = require 'core.waiting.budget'
local context = require 'core.store.context'
local patrol = require 'core.waiting.orphan_scan'
local presence = require 'core.waiting.presence'
local roll = require 'core.waiting.liveness'
local text = require 'core.store.text'
local timers = require 'core.waiting.timers'

local MAX_TIMERS = 128

local function checkProcess(channel)
  local process = presence.find(channel)
  if not process then return end
  local deadline = presence.deadlineOf(channel)
  if deadline > context.now then
    timers.set('W' .. channel, deadline)
    return
  end
  if process.active then patrol.request() end
  presence.remove(channel, process)
  require('core.waiting.wakes').forget(channel)
end

local function fireAll(subjects, duties)
  for _, subject in ipairs(subjects) do
    local letter, name = string.sub(subject, 1, 1), string.sub(subject, 2)
    if letter == 'W' then
      checkProcess(name)
    else
      duties.fire(letter, name)
    end
  end
end

return function(program)
  local duties = program.duties()
  fireAll(timers.take('-inf', context.nowText, MAX_TIMERS), duties)
  -- If a grace has ended early, the lines that were paused until its end can move.
  for _, at in ipairs(roll().awaited == 0 and { roll().graceUntil, roll().confirmedUntil } or {}) do
    if at > context.now then fireAll(timers.take(text.digits(at), text.digits(at), MAX_TIMERS), duties) end
  end
  program.serveWaiters()
  local patrolling = patrol.advance(duties.visit)
  program.serveWaiters()
  if patrolling or budget.behind then return context.now end
  return math.min(timers.next(), duties.nextDue())
end
