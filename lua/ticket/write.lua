-- The writing program of one sequence.

local function housekeeping()
  require('core.batch.expiry')()
  local counters = require('ticket.sequence').find()
  if counters and counters.dueAt > 0 and counters.dueAt <= require('core.store.context').now then
    require('ticket.delays')(counters)
  end
  if require('ticket.lapsed').any() then require('ticket.recovery')() end
end

local function serveWaiters()
  for _, queue in ipairs(require('ticket.queues').toServe()) do require('ticket.waiters').serve(queue) end
end

return require('core.batch.guard').enter() or require('core.batch.write')({
  steps = require 'ticket.gen.steps',
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  duties = function() return require 'ticket.maintenance' end,
})
