-- The maintenance of a sequence: see core/waiting/maintenance.lua and core/waiting/repair.lua. The timer 'q<name>' is
-- for a queue that has both waiting tickets and waiting claims. A waiter is stored under its claim's secret.

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'
local context = require 'core.store.context'
local coreKeys = require 'core.gen.keys'
local keys = require 'ticket.gen.keys'
local line = require 'core.waiting.line'
local queues = require 'ticket.store.queues'
local sequence = require 'ticket.store.sequence'
local timers = require 'core.waiting.timers'
local waiters = require 'ticket.claims.waiters'

-- A damaged queue's line stays as it is. The calls that name the queue report the damage.
local function findIntact(name)
  local intact, queue = pcall(queues.named, name)
  return intact and pcall(waiters.lineOf, queue) and queue
end

local function fireTimer(letter, name)
  local queue = letter == 'q' and findIntact(name)
  if queue then waiters.serve(queue) end
end

local function clearIfLapsed(field, secret)
  local lineName, position = line.readSlot(field)
  local queue = lineName and findIntact(string.sub(lineName, 1, -2))
  if queue then waiters.findOrClear(queue, position, secret) end
end

local function unlinkPresence()
  buffer.add({ 'UNLINK', coreKeys.main, coreKeys.timers, coreKeys.wakes })
end

local function nextDue()
  local intact, counters = pcall(sequence.find)
  -- Heartbeats go on for a moment after a deletion, and nothing would remove what they write.
  -- Tickets without a sequence are damage, which stays as it is.
  if intact and not counters and redis.call('HLEN', keys.states) == 0 then
    commit.register({ stage = commit.FINISH, save = unlinkPresence })
  end
  local dueAt = intact and counters and counters.dueAt or 0
  return math.min(timers.nextIn(keys.deadlines), dueAt > 0 and dueAt or math.huge)
end

local function findWaiter(secret)
  local waiter = waiters.find(secret)
  if not waiter then return nil end
  return waiter.channel, secret
end

local function removeWaiter(secret)
  local queue = findIntact(waiters.find(secret).queue)
  if queue then waiters.leave(queue, secret) end
end

local function waiterAt(field, secret)
  if not line.readSlot(field) or findWaiter(secret) ~= context.channel then return nil end
  return secret, secret
end

return {
  WAITER_FIELDS = line.FIELDS,
  fireTimer = fireTimer,
  clearIfLapsed = clearIfLapsed,
  nextDue = nextDue,
  wantWaiter = waiters.want,
  findWaiter = findWaiter,
  removeWaiter = removeWaiter,
  waiterAt = waiterAt,
}
