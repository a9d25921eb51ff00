-- accept: starts a stopped scope again. No position from before now can stop it once more.
--
-- Arguments  none
-- Replies    ok, then the loss record | replayed (it is not stopped)

local buffer = require 'core.store.buffer'
local context = require 'core.store.context'
local digits = require('core.store.digits').format
local history = require 'core.store.history'
local keys = require 'core.gen.keys'
local record = require 'core.gen.loss_record'
local reply = require 'core.store.reply'

local function run()
  if not history.stopped then return 'replayed' end
  -- The clock of the Redis that lost the writes may have been ahead of this one's.
  local forgiven = math.max(context.micros, history.forgiven, record.decode(history.stopped).lostUntil + 0)
  buffer.add({ 'HSET', keys.history, 'forgiven', digits(forgiven) })
  buffer.add({ 'HDEL', keys.history, 'stopped' })
  return reply.OK .. history.stopped
end

return { run = run }
