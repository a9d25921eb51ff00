-- The writing program of a namespace of campaigns.

local function housekeeping()
  require('core.sweep')()
  if require('coupon.meta')().trash ~= '' then require('coupon.reaper').reapChunk() end
end

local function serveWaiters()
  if require('core.waiter_count').get() > 0 then require('coupon.serving').setTimers() end
end

return require('core.guard').enter() or require('core.batch')({
  steps = require 'coupon.gen.steps',
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  duties = function() return require 'coupon.duties' end,
})
