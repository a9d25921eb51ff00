-- Tickets that were cancelled under a claim. The worker may still be at work, so the claim lasts until the worker
-- ends it or it lapses. Until then the ticket keeps its secret, its deadline and its group's turn.

local context = require 'core.store.context'
local index = require 'ticket.store.index'
local moves = require 'ticket.lifecycle.moves'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

local function entryOf(ticket)
  return index.CANCELLED_STEM .. text.padded(ticket.number)
end

-- Cancels a claimed ticket.
local function begin(ticket)
  local deadline = tonumber(ticket.deadline)
  ticket.updatedAt = context.nowText
  moves.to(ticket, 'x')
  moves.setDeadline(ticket, deadline)
  sorted_set.put(index.set, entryOf(ticket), '0')
end

local function endClaim(ticket)
  ticket.deadline = '0'
  ticket.changed = true
  moves.forgetDeadline(ticket.number)
  sorted_set.remove(index.set, entryOf(ticket))
  if ticket.group ~= '' then moves.unblock(require('ticket.lifecycle.groups').leave(ticket)) end
end

return { begin = begin, endClaim = endClaim }
