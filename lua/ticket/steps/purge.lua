-- purge: removes old tickets, with their receipts, from one stretch of a finished state. The counter stays.
--
-- Arguments  state; after, the number to start after; limit, the most to look at; before, the time
--            before which they finished; records, to remove those too
-- Replies    ok, then the stretch: how many were removed, and the last number or 0 at the end | not_found

local body_record = require 'ticket.gen.body_record'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local moves = require 'ticket.lifecycle.moves'
local outcomes = require 'ticket.store.outcomes'
local purged = require 'ticket.store.purged'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local sorted_set = require 'core.store.sorted_set'
local stretch_view = require 'ticket.gen.stretch_view'
local tickets = require 'ticket.store.tickets'

-- Dropping a receipt counts as reading this many bytes, so that a step drops about a thousand at most.
local RECEIPT_BYTES = 1024

local function bodyOf(ticket)
  return body_record.decode(hash.get(hashes.bodies, ticket.number) or body_record.BLANK)
end

local function isSpared(ticket, args)
  -- Removing it would let the group's later tickets go on unasked.
  if ticket.state == 'f' and ticket.group ~= '' then return true end
  if tickets.hasClaim(ticket) then return true end
  -- A record, such as an invoice's number. Without it, the same content would get a second number.
  return not args.records and ticket.state == 'd' and ticket.attempts == '0' and bodyOf(ticket).fingerprint ~= ''
end

local function remove(counters, ticket)
  local body = bodyOf(ticket)
  moves.unindex(ticket)
  for _, entry in ipairs(index.lookUpEntries(ticket.number, body.parent, body.labels, ticket.group)) do
    sorted_set.remove(index.set, entry)
  end
  if body.key ~= '' then hash.drop(hashes.receipts, body.key) end
  if body.fingerprint ~= '' then hash.drop(hashes.receipts, 'f' .. body.fingerprint) end
  tickets.remove(ticket)
  purged.add(tonumber(ticket.number))
  counters.purged = counters.purged + 1
  counters.changed = true
end

local function run(args)
  local counters, noSequence = sequence.find()
  if not counters then return noSequence end
  local removed, last, bytes = 0, '0', 0
  for _, number in ipairs(index.numbersUnder(index.stateStem(args.state), args.after, args.limit)) do
    local ticket = tickets.find(number)
    if ticket then bytes = bytes + #ticket.result end
    local isOld = ticket and ticket.state == args.state and tonumber(ticket.updatedAt) < args.before
    if isOld then bytes = bytes + #tickets.bodyText(number) end
    if isOld and not isSpared(ticket, args) then
      bytes = bytes + outcomes.forget(number) * RECEIPT_BYTES
      remove(counters, ticket)
      removed = removed + 1
    end
    last = number
    if bytes > tickets.WALK_BYTES then break end
  end
  return reply.OK .. stretch_view.encode(removed, last)
end

return { run = run }
