-- The writing program of one sequence.

local function housekeeping()
  require('core.batch.expiry').sweep()
  local counters = require('ticket.store.sequence').find()
  if counters and counters.dueAt > 0 and counters.dueAt <= require('core.store.context').now then
    require('ticket.lifecycle.delays').returnDue(counters)
  end
  if require('ticket.claims.lapsed').any() then require('ticket.claims.recovery').returnLapsed() end
end

local function serveWaiters()
  for _, queue in ipairs(require('ticket.store.queues').toServe()) do require('ticket.claims.waiters').serve(queue) end
end

local function adminSteps()
  return {
    init = true, configure = true, destroy = true, purge = true,
    import = true, allot = true, occupy = true, vacate = true,
  }
end

local function nextNumber()
  local counters = require('ticket.store.sequence').find()
  return counters and require('core.store.digits').format(counters.next)
end

return require('core.batch.guard').enter(true) or require('core.batch.write').run({
  steps = require 'ticket.gen.steps',
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  adminSteps = adminSteps,
  nextNumber = nextNumber,
  skipping = function() return require 'ticket.store.skipping' end,
  maintenance = function() return require 'ticket.maintenance' end,
})
