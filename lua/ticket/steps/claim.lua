-- claim: takes a queue's lowest-numbered waiting ticket, or waits in line for one.
--
-- Arguments  phase; secret, of the claim; queue; worker; ttl; wait, the ms until it leaves or asks
--            again; receipt, or ''; number, from an earlier reply, or ''; granted, the number of
--            the ticket in a reply that came too late, or ''; provisional: see ticket/claims/recovery.lua
-- Replies    ok or replayed, then the claim, then the ticket | ok alone (there is none) | queued
--            | again (lapsed claims, due delays or dead waiters are still being cleared)
--            | not_found | key_reused | lease_lost (replay of an ended claim)
--
-- It runs when Redis is full too, as only workers can drain a backlog.

local budget = require 'core.waiting.budget'
local claim_view = require 'ticket.gen.claim_view'
local context = require 'core.store.context'
local moves = require 'ticket.lifecycle.moves'
local oldestWaiting = require('ticket.claims.oldest').find
local queues = require 'ticket.store.queues'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'
local waiter_count = require 'core.waiting.waiter_count'

-- Most claims meet no line, and never load this.
local function waiters()
  return require 'ticket.claims.waiters'
end

local function prefetch(args)
  local queue = queues.named(args.queue)
  queue.demand = (queue.demand or 0) + 1
end

-- A new claim gives its ttl as the time that it has left, which spares reading one number and writing another.
local function answer(outcome, ticket, left)
  left = left or text.digits(ticket.deadline - context.now)
  local checkInFirst = ticket.lapse ~= '' and ticket.ended == 'p'
  local claim = claim_view.encode(ticket.claim, left, ticket.ttl, checkInFirst)
  return outcome .. claim .. PART .. tickets.view(ticket)
end

-- Returns the ticket of a number if it is claimed under a secret, or nil.
local function claimedUnder(secret, number)
  local ticket = number and tickets.find(number)
  if ticket and ticket.state == 'c' and ticket.claim == secret and tonumber(ticket.deadline) > context.now then
    return ticket
  end
  return nil
end

-- Returns the ticket that this caller was handed, or was told of in a reply that it never got; or nil.
local function handedTicket(args)
  if args.phase == 'arrive' then return nil end
  return claimedUnder(args.secret, waiters().handedNumber(args.secret))
    or args.granted ~= '' and claimedUnder(args.secret, args.granted) or nil
end

-- With no receipt, nobody can ever learn of a claim that its caller has abandoned.
local function giveBack(ticket, args)
  ticket = ticket or claimedUnder(args.secret, require('ticket.claims.unheard').find(args.secret))
  if not (ticket and tickets.isHeldUnder(ticket, args.secret)) then return end
  moves.release(ticket, 0)
  ticket.ended = 'release'
end

-- Answers a call that gives up, or whose receipt is already spent.
local function withdraw(queue, args, earlier, reused)
  local ticket = handedTicket(args)
  waiters().leave(queue, args.secret)
  if ticket and ticket.ended == 'h' then moves.requeue(ticket, 0) end
  if args.phase == 'abandon' and args.receipt == '' then giveBack(ticket, args) end
  if reused then return reused end
  if earlier then
    local claim = require('ticket.gen.claim_record').decode(earlier)
    ticket = claimedUnder(claim.secret, claim.number)
    return ticket and answer(reply.REPLAYED, ticket) or reply.refuse('lease_lost')
  end
  return ticket and ticket.state == 'c' and answer(reply.OK, ticket) or 'ok'
end

-- Returns a ticket for a caller that has none, or nil and the reply.
local function takeOrWait(queue, args)
  local othersFirst = waiter_count.get() > 0 and waiters().lineOf(queue).length > 0
  local isBehind = budget.behind or queues.mayHaveDue(queue)
  local ticket = not othersFirst and not isBehind and oldestWaiting(queue)
  if ticket then
    moves.hand(ticket, args.secret)
    return ticket
  end
  if args.wait > 0 then return nil, waiters().wait(queue, args) end
  if isBehind or othersFirst and not budget.remains() then return nil, reply.AGAIN end
  return nil, 'ok'
end

local function collect(ticket, args)
  local deadline = context.now + args.ttl
  -- If this reply is lost, the next poll must find the same ticket.
  if args.phase == 'poll' then waiters().noteHanded(args.secret, ticket.number, deadline + context.LEEWAY) end
  if ticket.ended == 'h' then ticket.attempts = ticket.attempts == '0' and '1' or text.digits(ticket.attempts + 1) end
  ticket.ended = args.provisional and 'p' or ''
  ticket.worker = args.worker
  ticket.ttl = args.ttl
  moves.setDeadline(ticket, deadline)
  if args.receipt ~= '' then
    local claim = require('ticket.gen.claim_record').encode({ secret = args.secret, number = ticket.number })
    require('core.idempotency.receipts').remember(args.receipt, claim)
  end
  return answer(reply.OK, ticket, args.ttl)
end

-- Returns the number of a receipt's ticket if the receipt was spent by this very caller, which asks again because
-- the reply was lost or slow. If its claim has been ended since, a retry must have had it, and the receipt stands.
local function ownTicketIn(earlier, args)
  local claim = require('ticket.gen.claim_record').decode(earlier)
  local ticket = args.phase == 'poll' and claim.secret == args.secret and tickets.find(claim.number)
  local verb = ticket and ticket.claim == args.secret and ticket.ended
  local ended = verb == 'complete' or verb == 'fail' or verb == 'release'
  return ticket and not ended and claim.number or nil
end

local function run(args)
  local exists, noSequence = sequence.find()
  if not exists then return noSequence end
  local queue = queues.named(args.queue)
  local earlier, reused
  if args.receipt ~= '' then earlier, reused = require('core.idempotency.receipts').recall(args.receipt) end
  local own = earlier and ownTicketIn(earlier, args)
  if own then
    args.granted = own
    earlier = nil
  end
  if earlier or reused or args.phase == 'leave' or args.phase == 'abandon' then
    return withdraw(queue, args, earlier, reused)
  end

  if waiter_count.get() > 0 then waiters().serve(queue) end
  local ticket, outcome = handedTicket(args), nil
  if not ticket then ticket, outcome = takeOrWait(queue, args) end
  return outcome or collect(ticket, args)
end

return { prefetch = prefetch, run = run }
