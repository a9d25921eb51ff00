-- The writing program of one sequence.

local function housekeeping()
  require('core.sweep')()
  if require('ticket.lapsed').any() then require('ticket.recovery')() end
end

local function serveWaiters()
  for _, queue in ipairs(require('ticket.queues').toServe()) do require('ticket.waiters').serve(queue) end
end

return require('core.guard').enter() or require('core.batch')({
  steps = require 'ticket.gen.steps',
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  duties = function() return require 'ticket.duties' end,
})
