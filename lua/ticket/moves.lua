-- Moving tickets between states, along with their index entries, counts and deadlines.
-- The sorted set 'deadlines' scores each claimed ticket's number by the end of its claim.

local context = require 'core.context'
local index = require 'ticket.index'
local keys = require 'ticket.gen.keys'
local queues = require 'ticket.queues'
local sequence = require 'ticket.sequence'
local sorted_set = require 'core.sorted_set'
local text = require 'core.text'

local deadlines = sorted_set.new(keys.deadlines)

-- Enters a ticket under its present state, or with a count of -1 takes it out.
local function tally(ticket, count)
  local queue, state, suffix = queues.named(ticket.queue), ticket.state, text.padded(ticket.number)
  local apply = count > 0 and sorted_set.put or sorted_set.remove
  apply(index.set, index.stateStem(state) .. suffix, '0')
  apply(index.set, queue.stem .. state .. suffix, '0')
  queue[state] = queue[state] + count
  queue.changed = true
  return queue
end

local function unindex(ticket)
  tally(ticket, -1)
end

local function forgetDeadline(number)
  sorted_set.remove(deadlines, number)
end

local function setDeadline(ticket, deadline)
  ticket.deadline = text.digits(deadline)
  ticket.changed = true
  sorted_set.put(deadlines, ticket.number, ticket.deadline)
end

local function to(ticket, state)
  tally(ticket, -1)
  if ticket.state == 'c' then
    ticket.deadline = '0'
    forgetDeadline(ticket.number)
  end
  ticket.state = state
  ticket.updatedAt = context.nowText
  ticket.changed = true
  local queue = tally(ticket, 1)
  if state == 'w' then queues.noteArrival(queue, ticket.number) end
end

-- Gives a waiting ticket to a claim, which spends no attempt until it collects it.
local function hand(ticket, secret)
  to(ticket, 'c')
  ticket.claim = secret
  ticket.ended = 'h'
end

-- Ends a claim that did not succeed. The ticket returns to its place while it has attempts left.
local function retry(ticket)
  local limit = sequence.find().maxAttempts
  local spent = ticket.ended ~= 'h' and limit > 0 and tonumber(ticket.attempts) >= limit
  to(ticket, spent and 'f' or 'w')
end

return {
  to = to,
  hand = hand,
  retry = retry,
  unindex = unindex,
  setDeadline = setDeadline,
  forgetDeadline = forgetDeadline,
}
