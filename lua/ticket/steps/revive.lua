-- revive: has some failed tickets wait again, as one stretch of a bulk retry.
--
-- The receipt holds how far the retry has come, and is written with each stretch. So a request that is sent again
-- or was interrupted goes on from there, and does not revive a second time what has failed again since.
--
-- Arguments  queue, parent, label and group, each or ''; limit, the most to look at; receipt
-- Replies    again | ok (it has just ended) or replayed, then how many it revived in all | key_reused | not_found

local codec = require 'ticket.gen.revival_record'
local context = require 'core.store.context'
local filter = require 'ticket.store.filter'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local moves = require 'ticket.lifecycle.moves'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'

local function run(args)
  local exists, noSequence = sequence.find()
  if not exists then return noSequence end
  local earlier, reused = receipts.recall(args.receipt)
  if reused then return reused end
  local revival = earlier and codec.decode(earlier) or { startedAt = context.now, after = '0', count = 0 }
  if revival.done then return reply.REPLAYED .. text.digits(revival.count) end

  local numbers, bytes = filter.numbersInState(args.queue, 'f', revival.after, args.limit), 0
  for _, number in ipairs(numbers) do hash.want(hashes.states, number) end
  for _, number in ipairs(numbers) do
    local ticket = tickets.findIntact(number)
    local hadFailed = ticket and ticket.state == 'f' and ticket.updatedAt + 0 <= revival.startedAt
    if hadFailed and filter.matches(ticket, args) then
      moves.revive(ticket)
      revival.count = revival.count + 1
    end
    revival.after = number
    bytes = bytes + (ticket and #ticket.result or 0) + #(hashes.bodies.cache[number] or '')
    if bytes > tickets.WALK_BYTES then break end
  end
  revival.done = not numbers[1]
  receipts.remember(args.receipt, codec.encode(revival))
  return revival.done and reply.OK .. text.digits(revival.count) or reply.AGAIN
end

return { run = run }
