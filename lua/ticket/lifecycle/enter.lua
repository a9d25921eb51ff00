-- Records a new ticket that has a group, a delay or a failure's text, in a queue that has been admitted. 'row' has
-- its state, attempts, updatedAt, result, parent, labels, group, notBefore ('0' for none) and failure. Returns it.

local codec = require 'ticket.gen.state_record'
local groups = require 'ticket.lifecycle.groups'
local insert = require('ticket.lifecycle.insert').insert
local moves = require 'ticket.lifecycle.moves'
local tickets = require 'ticket.store.tickets'

local function enter(queue, number, row, bodyText)
  local ticket = {
    number = number, claim = '', ended = '', ttl = '', state = row.state, queue = queue.name, attempts = row.attempts,
    worker = '', deadline = '0', updatedAt = row.updatedAt, result = row.result,
    group = row.group, notBefore = row.notBefore ~= '0' and row.notBefore or '', failure = row.failure,
    lapse = '',
  }
  tickets.add(ticket)
  if row.group ~= '' and (row.state == 'w' or row.state == 'f') then moves.block(groups.join(ticket)) end
  if row.state == 'w' then ticket.state = moves.waitingStateOf(ticket) end
  local placed = { state = ticket.state, parent = row.parent, labels = row.labels, group = row.group }
  insert(queue, number, placed, codec.encode(ticket), bodyText)
  if ticket.state == 't' then moves.delay(ticket, queue) end
  return ticket
end

return { enter = enter }
