-- allot: sets an import's numbers aside, so that tickets created from now on come after them.
--
-- Arguments  lowest and highest, of the file's numbers; unused, its lowest that had not been
--            given out when it was checked, or 0
-- Replies    ok | conflict (a ticket has taken that number since) | not_found | unavailable

local guard = require 'core.batch.guard'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'

local function run(args)
  local counters, noSequence = sequence.find()
  if not counters then return noSequence end
  if args.unused > 0 and counters.next > args.unused then
    local id = counters.prefix .. text.digits(args.unused)
    return reply.refuse('conflict', id .. ' was created while the file was being checked; nothing was imported')
  end
  if guard.full then return reply.FULL end

  local first = math.min(tonumber(counters.first), args.lowest)
  local following = math.max(counters.next, args.highest + 1)
  counters.gaps = counters.gaps + (counters.first - first) + (following - counters.next)
  counters.first = text.digits(first)
  counters.next = following
  counters.changed = true
  return 'ok'
end

return { run = run }
