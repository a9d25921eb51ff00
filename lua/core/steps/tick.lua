-- tick: does a scope's housekeeping and maintenance when nobody is calling.
--
-- Arguments  none
-- Replies    ok, then the ms until there is more to do | ok alone (there never will be)

local budget = require 'core.waiting.budget'
local context = require 'core.store.context'
local keys = require 'core.gen.keys'
local maintenance = require 'core.waiting.maintenance'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local timers = require 'core.waiting.timers'

local function run(_, program)
  local maintenanceAt = maintenance.run(program)
  local sweepAt = budget.unswept and context.now or timers.nextIn(keys.sweep)
  local dueAt = math.min(maintenanceAt, sweepAt)
  if dueAt == math.huge then return 'ok' end
  return reply.OK .. text.digits(math.max(dueAt - context.now, 0))
end

return { run = run }
