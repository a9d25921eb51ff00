-- extend: makes a claim last for its full ttl from now. It never shortens one, as the reply may be lost.
--
-- Arguments  prefix and number, of the id; claim, its secret; ttl, a new one or 0;
--            atLeast, the ms that this one extension must give, whatever the ttl
-- Replies    ok, then the ticket | not_found | invalid | lease_lost

local context = require 'core.store.context'
local moves = require 'ticket.lifecycle.moves'
local reply = require 'core.store.reply'
local tickets = require 'ticket.store.tickets'

local function run(args)
  local ticket, notFound = tickets.findById(args.prefix, args.number)
  if not ticket then return notFound end
  local deadline = tonumber(ticket.deadline)
  if not tickets.isHeldUnder(ticket, args.claim) or deadline <= context.now then
    return reply.refuse('lease_lost', ticket.state == 'x' and 'the ticket has been cancelled' or 'the claim has ended')
  end
  if args.ttl ~= '0' then ticket.ttl = args.ttl end
  moves.setDeadline(ticket, math.max(deadline, context.now + ticket.ttl, context.now + args.atLeast))
  return reply.OK .. tickets.view(ticket)
end

return { run = run }
