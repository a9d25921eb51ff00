-- The writing program of a namespace of campaigns.

local guard = require 'core.guard'
local steps = require 'coupon.gen.steps'

local result = guard.enter()
if result then return result end

if ARGV[5] == 'issue' and not guard.full then
  local _, args, following = steps.readCall(5)
  if not ARGV[following] then
    local ran, reply = pcall(require('coupon.shortcut'), args)
    if ran and reply then
      require('core.buffer').send()
      return guard.leave({ reply }, true)
    end
  end
end

local function housekeeping()
  require('core.sweep')()
  local meta = require('coupon.meta')()
  if meta.trash ~= '' then require('coupon.reaper').reapChunk() end
  if meta.freesAt > 0 and meta.freesAt <= require('core.context').now then require('coupon.tending').freeOrphans() end
end

local function serveWaiters()
  local toTend, hasWaiters = require('coupon.campaigns').toTend, require('core.waiter_count').get() > 0
  if toTend[1] then require('coupon.tending').settleAll() end
  if toTend[1] and hasWaiters then require('coupon.serving').advanceUnblocked(toTend) end
  if toTend[1] then require('coupon.tending').finishBatch() end
  if hasWaiters then require('coupon.serving').setTimers() end
end

return require('core.batch')({
  steps = steps,
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  duties = function() return require 'coupon.duties' end,
})
