-- A sequence's queues. In the main hash, 'q<name>' is a queue's record, for as long as it has tickets.

local commit = require 'core.store.commit'
local context = require 'core.store.context'
local index = require 'ticket.store.index'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local sequence = require 'ticket.store.sequence'
local sorted_set = require 'core.store.sorted_set'
local waiter_count = require 'core.waiting.waiter_count'

local MAX_QUEUES = 1000

local function isEmpty(queue)
  return queue.w + queue.c + queue.d + queue.f + queue.x + queue.t + queue.b <= 0
end

local stored = records.new(main, 'q', require 'ticket.gen.queue_record', isEmpty)

local function recount(change)
  local counters = sequence.find()
  counters.queues = counters.queues + change
  counters.changed = true
end

local function unlistEmptied()
  for name, queue in pairs(stored.byId) do
    if queue.changed and isEmpty(queue) then
      recount(-1)
      sorted_set.remove(index.set, 'Q' .. name)
    end
  end
end

commit.register({ stage = commit.COUNT, save = unlistEmptied })

-- Returns a queue, which may be empty. It is 'listed' once it counts among the sequence's queues.
local function named(name)
  local queue = stored.byId[name]
  if queue then return queue end
  local existing = records.find(stored, name)
  queue = existing or records.add(stored, name)
  queue.name = name
  queue.stem = index.queueStem(name)
  queue.listed = existing ~= nil
  return queue
end

-- Lists a queue that is about to get a ticket. Returns a refusal if the sequence has no room for it.
local function admit(queue)
  if queue.listed then return nil end
  if sequence.find().queues >= MAX_QUEUES then
    local message = 'queue would be one more than the limit of ' .. MAX_QUEUES
    return require('core.store.reply').refuse('invalid', message, 'queue')
  end
  queue.listed = true
  recount(1)
  sorted_set.put(index.set, 'Q' .. queue.name, '0')
  return nil
end

-- Notes that a ticket has become waiting in this batch, which the index in Redis does not show yet.
local function noteArrival(queue, number)
  local arrived = queue.arrived
  if arrived then
    arrived[#arrived + 1] = number
    queue.arrivedUnsorted = true
  else
    queue.arrived = { number }
  end
end

-- Returns the queues that have gained a waiting ticket in this batch, or soon will, and may have a claim for it.
local function toServe()
  local list = {}
  for _, queue in pairs(stored.byId) do
    if (queue.arrived or queue.isDueSoon) and waiter_count.get() > 0 then list[#list + 1] = queue end
  end
  return list
end

-- Reports whether some of a queue's delayed tickets may be due, and not yet back: see ticket/lifecycle/delays.lua.
-- Its lowest-numbered ticket is not known then, so none can be claimed.
local function mayHaveDue(queue)
  if queue.t <= 0 then return false end
  local dueAt = sequence.find().dueAt
  return dueAt > 0 and dueAt <= context.now
end

return {
  -- The letters of the states are the names of a queue's counts.
  STATES = 'wcdfxtb',
  named = named,
  admit = admit,
  noteArrival = noteArrival,
  toServe = toServe,
  mayHaveDue = mayHaveDue,
}
