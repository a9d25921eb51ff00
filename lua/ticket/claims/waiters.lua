-- Claims that wait for a ticket, in one line for each queue. A waiter is the expiring field 'w<secret>'.
--
-- The number of a ticket that is handed to it goes in the field 'o<secret>'. Unless it collects
-- that ticket, the ticket is its own only until its process would lapse, and spends no attempt.

local budget = require 'core.waiting.budget'
local codec = require 'ticket.gen.waiter_record'
local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local line = require 'core.waiting.line'
local moves = require 'ticket.lifecycle.moves'
local oldestWaiting = require('ticket.claims.oldest').find
local presence = require 'core.waiting.presence'
local queues = require 'ticket.store.queues'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'
local wakes = require 'core.waiting.wakes'

local waiters = {}

local function find(secret)
  return expiring.find('w' .. secret, codec)
end

waiters.find = find

function waiters.want(secret)
  expiring.want('w' .. secret)
end

function waiters.lineOf(queue)
  return line.named(queue.name .. LIST)
end

-- The note outlasts the claim's deadline by an outage, and by the grace after that.
function waiters.noteHanded(secret, number, deadline)
  expiring.put('o' .. secret, number, deadline + 2 * context.LEEWAY)
end

-- Returns the number of the ticket that was handed to a waiter, or false.
function waiters.handedNumber(secret)
  return expiring.get('o' .. secret)
end

-- Returns the waiter in a slot if it is live. Otherwise it clears the slot and returns nil.
function waiters.findOrClear(queue, position, secret)
  local waiter = find(secret)
  -- A waiter at another position lapsed here and has joined again.
  if waiter and waiter.position == position then
    if presence.deadlineOfWaiter(waiter) > context.now then return waiter end
    expiring.drop('w' .. secret)
  end
  line.vacate(waiters.lineOf(queue), position)
  budget.spend(1)
  return nil
end

function waiters.wake(secret)
  local waiter = find(secret)
  if waiter then wakes.send(waiter.channel, secret) end
end

local function hand(queue, ticket, secret, waiter)
  local deadline = presence.deadlineOfWaiter(waiter)
  moves.hand(ticket, secret)
  moves.setDeadline(ticket, deadline)
  ticket.worker = ''
  waiters.noteHanded(secret, ticket.number, deadline)
  wakes.send(waiter.channel, secret)
  waiters.leave(queue, secret)
  budget.spend(1)
end

-- Serves a queue's line as far as it can. Returns when to go on, or nil if that must wait for a ticket or a claim.
local function serveNow(queue)
  local queueLine = waiters.lineOf(queue)
  while true do
    local secret = line.front(queueLine)
    if not secret then return queueLine.length > 0 and context.now or nil end
    local waiter = waiters.findOrClear(queue, queueLine.head, secret)
    if waiter then
      local isBehind = budget.behind or queues.mayHaveDue(queue)
      local notBefore = isBehind and context.now or presence.pausedUntil(waiter.channel)
      local ticket = not notBefore and oldestWaiting(queue)
      if not ticket then return notBefore end
      hand(queue, ticket, secret, waiter)
    end
  end
end

-- Hands a queue's waiting tickets to its waiters, and clears away those that are dead.
function waiters.serve(queue)
  local goOnAt = serveNow(queue)
  if goOnAt and queue.w > 0 then require('core.waiting.timers').set('q' .. queue.name, goOnAt) end
  -- The first waiter asks again, and so learns when its process must send the heartbeat that ends a short delay.
  local first = queue.isDueSoon and line.front(waiters.lineOf(queue))
  if first then waiters.wake(first) end
  queue.isDueSoon = false
end

-- Returns the ms until a queue may have a ticket for a waiter without anyone's calling, or 0.
local function dueIn(queue)
  if queue.w > 0 then return 1 end
  local dueAt = sequence.find().dueAt
  return queue.t > 0 and math.max(dueAt - context.now, 1) or 0
end

function waiters.isWaiting(secret)
  local other = find(secret)
  return other and presence.deadlineOfWaiter(other) > context.now or waiters.handedNumber(secret)
end

-- Gives a claim a place in line, or keeps the one that it has. 'args' are those of the claim step.
-- Returns the place: see core/waiting/queued.lua.
function waiters.enqueue(queue, args, deadline)
  local queueLine, secret = waiters.lineOf(queue), args.secret
  local waiter = find(secret)
  if not waiter then
    -- One that has lapsed, or whose ticket was cancelled before it could collect it, has its position back.
    local earlier = tonumber(args.number)
    local rejoins = earlier and line.canRejoin(queueLine, earlier)
    local position = rejoins and line.rejoin(queueLine, secret, earlier) or line.join(queueLine, secret)
    waiter = { channel = context.channel, queue = queue.name, position = position }
  end
  waiter.deadline = deadline
  expiring.put('w' .. secret, codec.encode(waiter), waiter.deadline)
  -- Tickets are waiting only if the line is behind, or paused.
  if queue.w > 0 then
    require('core.waiting.timers').set('q' .. queue.name, presence.pausedUntil(context.channel) or context.now)
  end
  return {
    position = line.placeOf(queueLine, waiter.position),
    number = text.digits(waiter.position),
    dueIn = dueIn(queue),
  }
end

function waiters.leave(queue, secret)
  local waiter = find(secret)
  if not waiter then return end
  expiring.drop('w' .. secret)
  line.vacate(waiters.lineOf(queue), waiter.position)
end

return waiters
