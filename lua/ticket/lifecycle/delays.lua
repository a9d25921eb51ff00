-- Returns delayed tickets that are due to their places, a bounded number at a time. It is housekeeping, so
-- the index in Redis has every delay but those of the batch's recovery, which comes after it.

local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local keys = require 'ticket.gen.keys'
local moves = require 'ticket.lifecycle.moves'
local queues = require 'ticket.store.queues'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'

-- All queues share this, so while more are due, claims on any queue with delayed tickets wait or ask again.
local LIMIT = 128

local function parse(entry)
  return tonumber(string.sub(entry, 2, 15)), string.match(entry, '[1-9]%d*', 16)
end

local function returnDue(counters)
  local afterNow = 'T' .. text.padded(text.digits(context.now + 1))
  local due = redis.call('ZRANGEBYLEX', keys.index, '[T', '(' .. afterNow, 'LIMIT', '0', LIMIT)
  for _, entry in ipairs(due) do hash.want(hashes.states, (select(2, parse(entry)))) end
  for _, entry in ipairs(due) do
    local ticket = tickets.findIntact((select(2, parse(entry))))
    sorted_set.remove(index.set, entry)
    -- If it or its queue is damaged, the ticket stays delayed, and the audit reports it.
    if ticket and ticket.state == 't' and pcall(queues.named, ticket.queue) then moves.to(ticket, 'w') end
  end
  local following = redis.call('ZRANGEBYLEX', keys.index, '(' .. (due[#due] or 'T'), '(U', 'LIMIT', '0', '1')[1]
  counters.dueAt = following and parse(following) or 0
  counters.changed = true
end

return { returnDue = returnDue }
