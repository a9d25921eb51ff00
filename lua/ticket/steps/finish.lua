-- finish: ends a ticket's claim, cancels the ticket, or has a failed one wait again.
--
-- Arguments  verb: complete, fail, release, cancel or retry; prefix and number, of the id; claim, its secret;
--            result, or ''; receipt, or ''; for fail, failure, its text or '', and final, to allow no more attempts;
--            for fail and release, delay, or 0
-- Replies    ok or replayed, then the ticket | not_found | invalid | key_reused | lease_lost
--            | conflict (cancelling a finished ticket, or retrying one that has not failed)
--
-- Completing or failing a cancelled ticket is refused, yet ends the claim, as it shows that the worker has stopped.

local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local moves = require 'ticket.lifecycle.moves'
local reply = require 'core.store.reply'
local tickets = require 'ticket.store.tickets'

local function prefetch(args)
  hash.want(hashes.states, args.number)
  if args.receipt ~= '' then require('ticket.store.outcomes').want(args.number, args.receipt) end
end

local function note(ticket, args)
  ticket.ended = args.verb
  if args.result ~= '' or args.verb == 'complete' then ticket.result = args.result end
end

-- Each of these three returns a refusal, or makes its change unless that has just been made.

local function cancel(ticket, args)
  if ticket.state == 'x' then return nil end
  -- A failed ticket blocks its group, and this is the way to go on without it.
  if ticket.state == 'd' or ticket.state == 'f' and ticket.group == '' then
    return reply.refuse('conflict', 'the ticket is already finished')
  end
  if tickets.isHeldUnder(ticket, ticket.claim) and ticket.state == 'c' then
    require('ticket.lifecycle.cancelled').begin(ticket)
  else
    ticket.claim = ''
    moves.finish(ticket, 'x')
  end
  note(ticket, args)
  return nil
end

local function retry(ticket)
  if ticket.state ~= 'f' then return reply.refuse('conflict', 'only a failed ticket can be retried') end
  moves.revive(ticket)
  return nil
end

local function fail(ticket, args)
  ticket.failure = args.failure
  if ticket.lapse == 'p' then ticket.lapse = 's' end -- the job does not kill every worker
  if args.final then return moves.fail(ticket) end
  return moves.retry(ticket, args.delay > 0 and args.delay or nil)
end

local function endCancelledClaim(ticket, args)
  if tickets.hasClaim(ticket) then require('ticket.lifecycle.cancelled').endClaim(ticket) end
  if args.verb == 'release' then return nil end
  return reply.refuse('lease_lost', 'the ticket has been cancelled')
end

local function endClaim(ticket, args)
  if ticket.claim == args.claim and ticket.ended == args.verb then return nil end
  if ticket.claim == args.claim and ticket.state == 'x' then return endCancelledClaim(ticket, args) end
  if not tickets.isHeldUnder(ticket, args.claim) then return reply.refuse('lease_lost', 'the claim has ended') end
  if args.verb == 'complete' then
    ticket.failure = ''
    moves.finish(ticket, 'd')
  elseif args.verb == 'fail' then
    fail(ticket, args)
  else
    moves.release(ticket, args.delay)
  end
  note(ticket, args)
  return nil
end

local CHANGES = { cancel = cancel, retry = retry }

local function apply(ticket, args)
  local change = CHANGES[args.verb] or endClaim
  local refusal = change(ticket, args)
  if refusal then return refusal end
  local progress = args.receipt ~= '' and require('ticket.store.outcomes').add(ticket, args.receipt)
  return reply.OK .. tickets.view(ticket), progress
end

local function replay(ticket, progress)
  return reply.REPLAYED .. tickets.view(ticket, require('ticket.gen.progress_record').decode(progress))
end

local function run(args)
  local ticket, notFound = tickets.findById(args.prefix, args.number)
  if not ticket then return notFound end
  if args.receipt == '' then return apply(ticket, args) end
  local function applyToTicket() return apply(ticket, args) end
  local function replayForTicket(progress) return replay(ticket, progress) end
  return require('core.idempotency.receipts').once(args.receipt, applyToTicket, args, replayForTicket)
end

return { prefetch = prefetch, run = run }
