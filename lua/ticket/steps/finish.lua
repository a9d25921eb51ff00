-- finish: ends a ticket's claim, or cancels the ticket.
--
-- Arguments  verb: complete, fail, release or cancel; prefix and number, of the id; claim, its secret;
--            result, or ''; receipt, or ''
-- Replies    ok or replayed, then the ticket
--            | not_found | invalid | key_reused | lease_lost | conflict (cancelling a finished ticket)

local hash = require 'core.hash'
local hashes = require 'ticket.hashes'
local moves = require 'ticket.moves'
local reply = require 'core.reply'
local text = require 'core.text'
local tickets = require 'ticket.tickets'

local function prefetch(args)
  hash.want(hashes.states, args.number)
  if args.receipt ~= '' then require('ticket.outcomes').want(args.number, args.receipt) end
end

local function note(ticket, args)
  ticket.ended = args.verb
  if args.result ~= '' or args.verb == 'complete' then ticket.result = args.result end
end

-- Each of these two returns a refusal, or makes its change unless that has just been made.

local function cancel(ticket, args)
  if ticket.state == 'x' then return nil end
  if ticket.state ~= 'w' and ticket.state ~= 'c' then
    return reply.refuse('conflict', 'the ticket is already finished')
  end
  ticket.claim = ''
  moves.to(ticket, 'x')
  note(ticket, args)
  return nil
end

local function endClaim(ticket, args)
  if ticket.claim == args.claim and ticket.ended == args.verb then return nil end
  if ticket.claim ~= args.claim or ticket.ended ~= '' then return reply.refuse('lease_lost', 'the claim has ended') end
  if args.verb == 'complete' then
    moves.to(ticket, 'd')
  elseif args.verb == 'fail' then
    moves.retry(ticket)
  else
    ticket.attempts = text.digits(ticket.attempts - 1)
    moves.to(ticket, 'w')
  end
  note(ticket, args)
  return nil
end

local function run(args)
  local ticket, notFound = tickets.findById(args.prefix, args.number)
  if not ticket then return notFound end
  local outcomes = args.receipt ~= '' and require 'ticket.outcomes'
  if outcomes then
    local earlier, reused = outcomes.recall(args.receipt)
    if reused then return reused end
    if earlier then return reply.REPLAYED .. tickets.view(ticket, earlier) end
  end

  local change = args.verb == 'cancel' and cancel or endClaim
  local refusal = change(ticket, args)
  if refusal then return refusal end
  if outcomes then outcomes.remember(ticket, args.receipt) end
  return reply.OK .. tickets.view(ticket)
end

return { prefetch = prefetch, run = run }
