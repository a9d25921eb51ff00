-- sequence: reads the settings, and the counts by queue and state.
--
-- Arguments  tidyFirst, to reply 'again' while lapsed claims have not been returned
-- Replies    ok, then the sequence, then each queue | again | not_found

local lapsed = require 'ticket.claims.lapsed'
local listQueues = require('ticket.store.listing').all
local queue_view = require 'ticket.gen.queue_view'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local sequence_view = require 'ticket.gen.sequence_view'
local waiter_count = require 'core.waiting.waiter_count'

local function run(args)
  local found, noSequence = sequence.find()
  if not found then return noSequence end
  if args.tidyFirst and lapsed.any() then return reply.AGAIN end
  local parts = { sequence_view.encode(found) }
  for i, queue in ipairs(listQueues()) do
    local workers = waiter_count.get() > 0 and require('ticket.claims.waiters').lineOf(queue).length or 0
    parts[i + 1] = queue_view.encode(queue, workers)
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
