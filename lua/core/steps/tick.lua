-- tick: does a scope's housekeeping and chores when nobody is calling.
--
-- Arguments  none
-- Replies    ok, then the ms until there is more to do | ok alone (there never will be)

local budget = require 'core.waiting.budget'
local chores = require 'core.waiting.maintenance'
local context = require 'core.store.context'
local keys = require 'core.gen.keys'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local timers = require 'core.waiting.timers'

local function run(_, program)
  local due = math.min(chores(program), budget.unswept and context.now or timers.nextIn(keys.sweep))
  if due == math.huge then return 'ok' end
  return reply.OK .. text.digits(math.max(due - context.now, 0))
end

return { run = run }
