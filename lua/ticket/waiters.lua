-- Claims that wait for a ticket, in one line for each queue. A waiter is the expiring field 'w<secret>'.
--
-- The number of a ticket that is handed to it goes in the field 'o<secret>'. Unless it collects
-- that ticket, the ticket is its own only until its heartbeat's deadline, and spends no attempt.

local budget = require 'core.budget'
local codec = require 'ticket.gen.waiter_record'
local context = require 'core.context'
local expiring = require 'core.expiring'
local guard = require 'core.guard'
local line = require 'core.line'
local moves = require 'ticket.moves'
local oldestWaiting = require 'ticket.oldest'
local reply = require 'core.reply'
local text = require 'core.text'
local wake = require 'core.wake'

local waiters = {}

local function find(secret)
  return expiring.find('w' .. secret, codec)
end

function waiters.lineOf(queue)
  return line.named(queue.name .. text.LIST)
end

function waiters.noteHanded(secret, number, sweepAt)
  expiring.put('o' .. secret, number, sweepAt)
end

-- Returns the number of the ticket that was handed to a waiter, or false.
function waiters.handedNumber(secret)
  return expiring.get('o' .. secret)
end

-- Hands a queue's waiting tickets to its waiters, and clears away those that are dead.
function waiters.serve(queue)
  local queueLine = waiters.lineOf(queue)
  while true do
    local secret = line.front(queueLine)
    if not secret then return end
    local waiter = find(secret)
    -- A waiter at another position lapsed here and has joined again.
    if waiter and waiter.position == queueLine.head then
      if waiter.deadline > context.now then
        local ticket = not budget.behind and oldestWaiting(queue)
        if not ticket then return end
        moves.hand(ticket, secret)
        moves.setDeadline(ticket, waiter.deadline)
        ticket.worker = ''
        waiters.noteHanded(secret, ticket.number, waiter.deadline)
        wake(waiter.channel, secret)
      end
      expiring.drop('w' .. secret)
    end
    line.vacate(queueLine, queueLine.head)
    budget.spend(1)
  end
end

-- Gives a claim a place in line, or renews the one that it has. Returns the reply.
function waiters.wait(queue, secret)
  local waiter = find(secret)
  if not waiter then
    if guard.full then return reply.FULL end
    -- One whose ticket was cancelled before it could collect it has had its turn, and goes to the front.
    local join = waiters.handedNumber(secret) and line.joinAtFront or line.join
    waiter = { channel = context.channel, position = join(waiters.lineOf(queue), secret) }
  end
  waiter.deadline = context.now + context.HEARTBEAT
  expiring.put('w' .. secret, codec.encode(waiter), waiter.deadline)
  if budget.behind or not budget.remains() then return reply.QUEUED_BRIEFLY end
  return reply.QUEUED
end

function waiters.leave(queue, secret)
  local waiter = find(secret)
  if not waiter then return end
  expiring.drop('w' .. secret)
  line.vacate(waiters.lineOf(queue), waiter.position)
end

return waiters
