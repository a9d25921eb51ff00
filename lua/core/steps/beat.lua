-- beat: the heartbeat of a process's waiters. It also does the scope's chores.
--
-- Arguments  stamp, the time on the process's own clock; cursor, from the previous reply, or '';
--            active, unless its last waiter has gone
-- Replies    ok, then the beat view, then the id of each waiter that has been woken since that cursor

local chores = require 'core.waiting.maintenance'
local context = require 'core.store.context'
local presence = require 'core.waiting.presence'
local reply = require 'core.store.reply'
local roll = require 'core.waiting.liveness'
local view = require 'core.gen.beat_view'
local wakes = require 'core.waiting.wakes'

local function run(args, program)
  local process = presence.renew(args.active)
  process.stamp = args.stamp
  local due = chores(program)
  local woken, cursor = wakes.read(args.cursor)
  local grace = presence.isAwaited(process) and roll().graceFrom or 0
  if #woken == wakes.PAGE or wakes.anyUnread() then
    due = context.now
    grace = 0 -- it cannot catch up until it has had the last page
  end
  local dueIn = math.min(math.max(due - context.now, 0), context.HEARTBEAT)
  table.insert(woken, 1, view.encode(process.since, grace, dueIn, cursor))
  return reply.OK .. table.concat(woken, PART)
end

return { run = run }
