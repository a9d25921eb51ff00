-- Moving tickets between states, along with their index entries, counts and deadlines.
-- The sorted set 'deadlines' scores the number of each ticket that has a claim by the end of that claim.

local context = require 'core.store.context'
local index = require 'ticket.store.index'
local keys = require 'ticket.gen.keys'
local queues = require 'ticket.store.queues'
local sequence = require 'ticket.store.sequence'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

local deadlines = sorted_set.new(keys.deadlines)

-- Enters a ticket under its present state, or with a count of -1 takes it out.
local function tally(queue, state, suffix, count)
  index.setState(queue, state, suffix, count > 0)
  queue[state] = queue[state] + count
  queue.changed = true
end

local function unindex(ticket)
  tally(queues.named(ticket.queue), ticket.state, text.padded(ticket.number), -1)
end

local function forgetDeadline(number)
  sorted_set.remove(deadlines, number)
end

-- A batch's claims mostly share a deadline, and writing it out is slow.
local lastDeadline, lastDeadlineText

local function setDeadline(ticket, deadline)
  if deadline ~= lastDeadline then
    lastDeadline = deadline
    lastDeadlineText = text.digits(deadline)
  end
  ticket.deadline = lastDeadlineText
  ticket.changed = true
  sorted_set.put(deadlines, ticket.number, ticket.deadline)
end

-- Enters a ticket that has become delayed under its time.
local function delay(ticket, queue)
  local counters, dueAt = sequence.find(), ticket.notBefore + 0
  sorted_set.put(index.set, index.delayEntry(ticket), '0')
  if counters.dueAt == 0 or dueAt < counters.dueAt then counters.dueAt = dueAt end
  counters.changed = true
  -- The next heartbeat of a waiting claim could come too late for it: see waiters.serve.
  if dueAt - context.now < context.SILENCE then queue.isDueSoon = true end
end

local function to(ticket, state)
  local queue, suffix = queues.named(ticket.queue), text.padded(ticket.number)
  tally(queue, ticket.state, suffix, -1)
  if ticket.state == 'c' then
    ticket.deadline = '0'
    forgetDeadline(ticket.number)
  elseif ticket.state == 't' then
    sorted_set.remove(index.set, index.delayEntry(ticket))
  end
  ticket.state = state
  ticket.changed = true
  tally(queue, state, suffix, 1)
  if state == 'w' then queues.noteArrival(queue, ticket.number) end
  if state == 't' then delay(ticket, queue) end
end

-- Is to, for a change that users see.
local function change(ticket, state)
  ticket.updatedAt = context.nowText
  to(ticket, state)
end

-- Returns which of the three waiting states a ticket belongs in.
local function waitingStateOf(ticket)
  if ticket.group ~= '' and not require('ticket.lifecycle.groups').hasTurn(ticket) then return 'b' end
  return ticket.notBefore ~= '' and ticket.notBefore + 0 > context.now and 't' or 'w'
end

-- These two take a ticket that has lost or gained its group's turn, or nil.

local function block(ticket)
  if ticket and (ticket.state == 'w' or ticket.state == 't') then to(ticket, 'b') end
end

local function unblock(ticket)
  if ticket and ticket.state == 'b' then to(ticket, waitingStateOf(ticket)) end
end

-- Makes a ticket done or cancelled.
local function finish(ticket, state)
  change(ticket, state)
  ticket.notBefore = ''
  if ticket.group ~= '' then unblock(require('ticket.lifecycle.groups').leave(ticket)) end
end

local function yieldTurn(ticket)
  if ticket.group ~= '' then unblock(require('ticket.lifecycle.groups').yield(ticket)) end
end

-- Returns a claimed or failed ticket to its place, after so many ms.
local function requeue(ticket, pause)
  if pause > 0 then ticket.notBefore = text.digits(context.now + pause) end
  yieldTurn(ticket)
  change(ticket, waitingStateOf(ticket))
end

local function fail(ticket)
  yieldTurn(ticket)
  change(ticket, 'f')
end

-- Ends a claim without spending an attempt.
local function release(ticket, pause)
  ticket.attempts = text.digits(ticket.attempts - 1)
  requeue(ticket, pause)
end

-- Gives a failed ticket all its attempts again.
local function revive(ticket)
  ticket.attempts = '0'
  ticket.lapse = ''
  ticket.notBefore = ''
  requeue(ticket, 0)
end

-- Gives a waiting ticket to a claim, which spends no attempt until it collects it.
local function hand(ticket, secret)
  change(ticket, 'c')
  ticket.notBefore = ''
  ticket.claim = secret
  ticket.ended = 'h'
end

-- Tickets that fail together must not all come back together. The spread need only
-- differ between tickets and attempts, and one made from the clock lets a test repeat it.
local function backoffOf(counters, ticket)
  if counters.firstBackoff == 0 then return 0 end
  local doublings = math.min(math.max(ticket.attempts - 1, 0), 40)
  local pause = math.min(counters.firstBackoff * 2 ^ doublings, counters.maxBackoff)
  local spread = (ticket.number % 1009 * 613 + context.micros % 1009) % 1009 / 1009
  return math.floor(pause * (1 + spread / 4))
end

-- Ends a claim that did not succeed. The ticket returns to its place while it
-- has attempts left, after 'pause' if that is given and else after the backoff.
local function retry(ticket, pause)
  local counters = sequence.find()
  local maxAttempts = tonumber(counters.maxAttempts)
  if maxAttempts > 0 and tonumber(ticket.attempts) >= maxAttempts then return fail(ticket) end
  return requeue(ticket, pause or backoffOf(counters, ticket))
end

return {
  to = to,
  delay = delay,
  waitingStateOf = waitingStateOf,
  block = block,
  unblock = unblock,
  finish = finish,
  requeue = requeue,
  release = release,
  fail = fail,
  revive = revive,
  hand = hand,
  retry = retry,
  unindex = unindex,
  setDeadline = setDeadline,
  forgetDeadline = forgetDeadline,
}
