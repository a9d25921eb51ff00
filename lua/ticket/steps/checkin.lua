-- checkin: notes that handlers are running under some claims, and tells a process which tickets have been cancelled.
-- A provisional claim becomes an ordinary one. A cancelled ticket's is extended, so that its group goes on waiting.
--
-- Arguments  numbers, of tickets; claims, the secret for each. One that has ended is passed over.
-- Replies    ok, then each number of a cancelled ticket that still has a claim | not_found

local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local moves = require 'ticket.lifecycle.moves'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local tickets = require 'ticket.store.tickets'

-- Besides those that the caller names. Listed claims soon end, and then the rest are listed.
local MAX_LISTED = 1000

local function prefetch(args)
  for _, number in ipairs(args.numbers) do hash.want(hashes.states, number) end
end

local function run(args)
  local exists, noSequence = sequence.find()
  if not exists then return noSequence end
  local cancelled = index.numbersUnder(index.CANCELLED_STEM, '0', MAX_LISTED)
  for i, number in ipairs(args.numbers) do
    local ticket = tickets.findIntact(number)
    local isLive = ticket and ticket.claim == args.claims[i] and tonumber(ticket.deadline) > context.now
    if isLive and ticket.state == 'x' then
      moves.setDeadline(ticket, math.max(tonumber(ticket.deadline), context.now + ticket.ttl))
      cancelled[#cancelled + 1] = number
    elseif isLive and ticket.ended == 'p' then
      ticket.ended = ''
      ticket.changed = true
    end
  end
  return cancelled[1] and reply.OK .. table.concat(cancelled, PART) or 'ok'
end

return { prefetch = prefetch, run = run }
