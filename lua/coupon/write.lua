-- The writing program of a namespace of campaigns.

local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local steps = require 'coupon.gen.steps'

local result = guard.enter(true)
if result then return result end

if ARGV[context.FIRST_CALL] == 'issue' and not guard.full and not context.isFrozen then
  local _, args, following = steps.readCall(context.FIRST_CALL)
  if not ARGV[following] then
    local ran, reply = pcall(require('coupon.issuing.shortcut').issue, args)
    if ran and reply then
      require('core.store.buffer').send()
      return guard.leave({ reply }, true)
    end
  end
end

local function housekeeping()
  require('core.batch.expiry').sweep()
  local meta = require('coupon.campaign.meta').get()
  if meta.trash ~= '' then require('coupon.reaper').reapChunk() end
  if meta.freesAt > 0 and meta.freesAt <= context.now then
    require('coupon.reservation.settlement').freeOrphans()
  end
end

local function serveWaiters()
  local hasWaiters = require('core.waiting.waiter_count').get() > 0
  if require('coupon.campaign.campaigns').toSettle[1] then
    local settlement = require 'coupon.reservation.settlement'
    settlement.settleAll()
    if hasWaiters then require('coupon.line.serving').advance(settlement.unblockedGens()) end
    settlement.finishBatch()
  end
  if hasWaiters then require('coupon.line.serving').setTimers() end
end

local function adminSteps()
  return {
    create = true, update = true, topup = true, delete = true, reap = true,
    supply = true, withdraw = true, remove = true, revoke = true, trim = true,
  }
end

return require('core.batch.write').run({
  steps = steps,
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  adminSteps = adminSteps,
  maintenance = function() return require 'coupon.maintenance' end,
})
