-- beat: the heartbeat of a process's waiters. It also does the scope's maintenance, and repairs what a failover has
-- lost: see core/waiting/repair.lua.
--
-- Arguments  stamp, the time on the process's own clock, which rises with each heartbeat;
--            previousStamp, of the latest one that was answered, or 0; wakeCursor, from that answer, or '';
--            active, unless its last waiter has gone; closing, if it will have no more;
--            placed and departed, the handles of waiters that have come and gone, joined by PART;
--            listCursor, '0' to start listing its waiters, one from an answer to go on, or ''
-- Replies    ok, then the beat view, then the id of each waiter that has been woken, then each listed handle

local context = require 'core.store.context'
local liveness = require 'core.waiting.liveness'
local maintenance = require 'core.waiting.maintenance'
local presence = require 'core.waiting.presence'
local repair = require 'core.waiting.repair'
local reply = require 'core.store.reply'
local view = require 'core.gen.beat_view'
local wakes = require 'core.waiting.wakes'

local function run(args, program)
  local isActive = args.active or not args.closing and presence.isOvertaken(args.stamp)
  local process = presence.renew(isActive)
  process.hasNewWaiter = false
  local isIntact = repair.isIntact(process, args.previousStamp)
  process.stamp = args.stamp

  local placedChecked = repair.wakeMissing(program.maintenance(), args.placed)
  local departedChecked, isThorough = repair.removeDeparted(program.maintenance(), args.departed)
  -- A process repairs nothing after its last heartbeat, so a doubt stays for its next first one, or for its end.
  if not args.active and not (isIntact and isThorough) then process.stamp = presence.IN_DOUBT end
  local listed, listCursor = repair.listWaiters(program.maintenance(), args.listCursor)
  local dueAt = maintenance.run(program)

  -- After a loss, entries that it has not read may have an earlier stamp than its cursor.
  local woken, wakeCursor = wakes.read(isIntact and args.wakeCursor or '')
  local grace = presence.isAwaited(process) and liveness.get().graceFrom or 0
  if #woken == wakes.PAGE or wakes.anyUnread() then
    dueAt = context.now
    grace = 0 -- it cannot catch up until it has had the last page
  end
  local dueIn = math.min(math.max(dueAt - context.now, 0), context.HEARTBEAT)

  local parts = {
    view.encode(isIntact, grace, dueIn, placedChecked, departedChecked, #woken, wakeCursor, listCursor),
    unpack(woken),
  }
  for _, handle in ipairs(listed) do parts[#parts + 1] = handle end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
