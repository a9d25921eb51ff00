-- reserve: sets an import's numbers aside, so that tickets created from now on come after them.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  the file's lowest and highest numbers; its lowest that was still unused when it
--            was checked, or 0
-- Replies    ok | conflict (a ticket has taken that number since) | not_found | unavailable

define('reserve', 3, function(lowest, highest, unused)
  local s = sequence()
  if not s then return NO_SEQUENCE end
  if unused ~= '0' and s.next > tonumber(unused) then
    return refuse('conflict', s.prefix .. unused .. ' was created while the file was being checked; nothing was imported')
  end
  if full then return FULL end
  local first, after = math.min(s.first, tonumber(lowest)), math.max(s.next, highest + 1)
  s.gaps = s.gaps + (s.first - first) + (after - s.next)
  s.first, s.next, s.changed = first, after, true
  return 'ok'
end)
