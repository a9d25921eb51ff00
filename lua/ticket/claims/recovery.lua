-- Returns the tickets of lapsed claims to their queues, a bounded number at a time.

local budget = require 'core.waiting.budget'
local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local lapsed = require 'ticket.claims.lapsed'
local liveness = require 'core.waiting.liveness'
local moves = require 'ticket.lifecycle.moves'
local queues = require 'ticket.store.queues'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'

local LIMIT = 200

-- Reports whether an outage may have kept a waiter from hearing of its ticket, and has only just ended.
local function mayBeUnheard(ticket)
  local state = liveness.get()
  if state.awaitedProcesses == 0 then return false end
  if ticket.ended == 'h' then return true end
  local justHanded = tonumber(ticket.updatedAt) >= state.silentFrom - context.SILENCE
  return justHanded and require('ticket.claims.waiters').handedNumber(ticket.claim) == ticket.number
end

local function noteExpiry(ticket)
  local worker = ticket.worker ~= '' and 'worker ' .. ticket.worker or 'an unnamed worker'
  ticket.failure = 'the claim of ' .. worker .. ' expired'
end

-- Redis cannot tell a provisional claim that never reached its worker from one whose job killed the worker at once.
-- So it spends no attempt, and every later worker must check in before it begins. If one of those claims lapses
-- after that, the job is the likely cause of both, and both count.
local function lapse(ticket)
  if ticket.ended == 'h' then return moves.requeue(ticket, 0) end
  noteExpiry(ticket)
  if ticket.ended == 'p' then
    if ticket.lapse == '' then ticket.lapse = 'p' end
    return moves.release(ticket, 0)
  end
  if ticket.lapse == 'p' then ticket.attempts = text.digits(ticket.attempts + 1) end
  ticket.lapse = 's'
  return moves.retry(ticket)
end

local function returnLapsed()
  local numbers = lapsed.numbers(LIMIT + 1)
  -- Until every lapsed ticket is back, the lowest-numbered one is not known, so nothing can be claimed.
  budget.behind = #numbers > LIMIT
  for _, number in ipairs(numbers) do hash.want(hashes.states, number) end
  for _, number in ipairs(numbers) do
    local ticket = sequence.find() and tickets.findIntact(number)
    if ticket and ticket.state == 'c' and mayBeUnheard(ticket) then
      moves.setDeadline(ticket, liveness.pausedUntil(liveness.get()))
    -- If its queue's record is damaged, the ticket stays claimed, and the audit reports it.
    elseif ticket and ticket.state == 'c' and pcall(queues.named, ticket.queue) then
      lapse(ticket)
      ticket.claim = ''
      ticket.ended = ''
    elseif ticket and ticket.state == 'x' and tickets.hasClaim(ticket) then
      require('ticket.lifecycle.cancelled').endClaim(ticket)
      ticket.claim = ''
    else
      moves.forgetDeadline(number)
    end
  end
end

return { returnLapsed = returnLapsed }
