-- accept: starts a stopped scope again. No position from before now can stop it once more.
--
-- Arguments  next, the number that a sequence is to skip to, or 0
-- Replies    ok, then the loss record, then for a sequence its skip | replayed (it is not stopped)
--            | invalid (the sequence is past next) | conflict (it is not stopped, and has not reached next)

local buffer = require 'core.store.buffer'
local context = require 'core.store.context'
local digits = require('core.store.digits').format
local history = require 'core.store.history'
local keys = require 'core.gen.keys'
local record = require 'core.gen.loss_record'
local reply = require 'core.store.reply'

local function run(args, program)
  local skipping = program.skipping and program.skipping()
  if not history.stopped then return skipping and skipping.refusalIfShort(args.next) or 'replayed' end
  local loss = record.decode(history.stopped)
  local outcome = reply.OK .. history.stopped
  if skipping then
    local skip, refusal = skipping.skip(args.next, loss.next)
    if not skip then return refusal end
    outcome = outcome .. PART .. skip
  end
  -- The clock of the Redis that lost the writes may have been ahead of this one's.
  local forgiven = math.max(context.micros, history.forgiven, loss.lostUntil + 0)
  buffer.add({ 'HSET', keys.history, 'forgiven', digits(forgiven) })
  buffer.add({ 'HDEL', keys.history, 'stopped' })
  return outcome
end

return { run = run }
