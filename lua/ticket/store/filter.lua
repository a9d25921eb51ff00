-- Selecting tickets by their queue, parent, label and group, each of which may be ''.

local body_record = require 'ticket.gen.body_record'
local index = require 'ticket.store.index'
local tickets = require 'ticket.store.tickets'

local filter = {}

-- Returns, in order, the numbers after one of those in a stored state.
function filter.numbersInState(queue, state, after, limit)
  return index.numbersUnder(queue == '' and index.stateStem(state) or index.queueStem(queue) .. state, after, limit)
end

function filter.matches(ticket, wanted)
  if wanted.queue ~= '' and ticket.queue ~= wanted.queue then return false end
  if wanted.group ~= '' and ticket.group ~= wanted.group then return false end
  if wanted.parent == '' and wanted.label == '' then return true end
  local body = body_record.decode(tickets.bodyText(ticket.number))
  if wanted.parent ~= '' and body.parent ~= wanted.parent then return false end
  local labels = LIST .. body.labels .. LIST
  return wanted.label == '' or string.find(labels, LIST .. wanted.label .. LIST, 1, true) ~= nil
end

return filter
