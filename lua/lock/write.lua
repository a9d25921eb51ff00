-- The writing program of a namespace of locks.

local context = require 'core.store.context'
local guard = require 'core.batch.guard'

local result = guard.enter()
if result then return result end

-- Only the general steps clear away lapsed leases. A short batch looks for them one time in
-- sixteen, which is enough, as one clearing removes far more than sixteen such batches can leave.
local SHORT_BATCH_ARGUMENTS = 46 -- four acquires
local looks = #ARGV > SHORT_BATCH_ARGUMENTS or context.micros % 16 == 0

local replies, at = nil, nil
if not context.isFrozen and not (looks and require('lock.lease.lapsed').members('1')[1]) then
  replies, at = require('lock.shortcut').run(guard.full)
  if not ARGV[at] then return guard.leave(replies, true) end
end

local function housekeeping()
  require('core.batch.expiry').sweep()
  local lapsed = require('lock.lease.lapsed').members('256')
  if lapsed[1] then require('lock.granting.handoff').clearLapsed(lapsed) end
end

local function serveWaiters()
  require('lock.granting.handoff').handOff()
end

local program = {
  steps = require 'lock.gen.steps',
  housekeeping = housekeeping,
  serveWaiters = serveWaiters,
  maintenance = function() return require 'lock.maintenance' end,
}
return require('core.batch.write').run(program, replies, at)
