-- claim: takes a queue's lowest-numbered waiting ticket, or waits in line for one.
--
-- Arguments  phase; secret, of the claim; queue; worker; ttl; wait, the ms left to wait;
--            receipt, or ''; number, from an earlier reply, or ''; granted, the number of
--            the ticket in a reply that came too late, or ''; provisional: see ticket/claims/recovery.lua
-- Replies    ok or replayed, then the claim, then the ticket | ok alone (none, or abandoned) | queued
--            | again (lapsed claims, due delays or dead waiters are still being cleared)
--            | not_found | key_reused | lease_lost (replay of an ended claim)
--
-- It runs when Redis is full too, as only workers can drain a backlog.

local budget = require 'core.waiting.budget'
local claim_view = require 'ticket.gen.claim_view'
local context = require 'core.store.context'
local moves = require 'ticket.lifecycle.moves'
local oldestWaiting = require('ticket.claims.oldest').find
local phases = require 'core.waiting.phases'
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
  return claimedUnder(args.secret, waiters().handedNumber(args.secret))
    or args.granted ~= '' and claimedUnder(args.secret, args.granted) or nil
end

local function collect(ticket, args, isArrival)
  local deadline = context.now + args.ttl
  -- If this reply is lost, the next poll must find the same ticket.
  if not isArrival then waiters().noteHanded(args.secret, ticket.number, deadline) end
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

-- The functions below are the queue of core/waiting/phases.lua. A receipt has the claim that spent it.

local function recall(args)
  if args.receipt == '' then return nil end
  local earlier, refusal = require('core.idempotency.receipts').recall(args.receipt)
  return earlier and require('ticket.gen.claim_record').decode(earlier), refusal
end

-- If so, the call goes on as one that names the ticket which it was granted.
local function isOwnGrant(args, earlier)
  local ticket = earlier.secret == args.secret and tickets.find(earlier.number)
  if not ticket then return false end
  local verb = ticket.claim == args.secret and ticket.ended
  if verb == 'complete' or verb == 'fail' or verb == 'release' then return false end
  args.granted = earlier.number
  return true
end

-- Returns the ticket that the caller was handed or granted, if any.
local function withdraw(args)
  local ticket = handedTicket(args)
  waiters().leave(queues.named(args.queue), args.secret)
  if ticket and ticket.ended == 'h' then moves.requeue(ticket, 0) end
  return ticket
end

local function replay(_, earlier)
  local ticket = claimedUnder(earlier.secret, earlier.number)
  return ticket and answer(reply.REPLAYED, ticket) or reply.refuse('lease_lost')
end

local function leave(args)
  local ticket = withdraw(args)
  return ticket and ticket.state == 'c' and answer(reply.OK, ticket) or 'ok'
end

-- With no receipt, nobody can ever learn of a claim that its caller has abandoned.
local function abandon(args)
  local ticket = withdraw(args)
  if args.receipt ~= '' then return end
  ticket = ticket or claimedUnder(args.secret, require('ticket.claims.unheard').find(args.secret))
  if not (ticket and tickets.isHeldUnder(ticket, args.secret)) then return end
  moves.release(ticket, 0)
  ticket.ended = 'release'
end

local function take(args, isArrival)
  local queue = queues.named(args.queue)
  if waiter_count.get() > 0 then waiters().serve(queue) end
  local ticket = not isArrival and handedTicket(args)
  if ticket then return collect(ticket, args, isArrival) end

  local othersFirst = waiter_count.get() > 0 and waiters().lineOf(queue).length > 0
  local isBehind = budget.behind or queues.mayHaveDue(queue)
  ticket = not othersFirst and not isBehind and oldestWaiting(queue)
  if ticket then
    moves.hand(ticket, args.secret)
    return collect(ticket, args, isArrival)
  end
  if args.wait > 0 then return nil, queue end
  if isBehind or othersFirst and not budget.remains() then return reply.AGAIN end
  return 'ok'
end

local claimQueue = {
  recall = recall,
  isOwnGrant = isOwnGrant,
  withdraw = withdraw,
  replay = replay,
  leave = leave,
  abandon = abandon,
  take = take,
  enqueue = function(args, deadline, queue) return waiters().enqueue(queue, args, deadline) end,
  isWaiting = function(secret) return waiters().isWaiting(secret) end,
  wake = function(secret) waiters().wake(secret) end,
}

local function run(args)
  local exists, noSequence = sequence.find()
  if not exists then return noSequence end
  return phases.answer(claimQueue, args)
end

return { prefetch = prefetch, run = run }
