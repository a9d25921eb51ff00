-- stop: stops a scope as if it had lost writes, unless it is stopped already.
--
-- Arguments  cause: restored or sealed
-- Replies    ok | replayed (it was stopped)

local buffer = require 'core.store.buffer'
local context = require 'core.store.context'
local history = require 'core.store.history'
local keys = require 'core.gen.keys'
local record = require 'core.gen.loss_record'

local function run(args)
  if history.stopped then return 'replayed' end
  local loss = { cause = args.cause, noticedAt = context.now, keptUntil = '0', lostUntil = '0', next = 0 }
  buffer.add({ 'HSET', keys.history, 'stopped', record.encode(loss) })
  return 'ok'
end

return { run = run }
