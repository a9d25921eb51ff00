-- trim: drops the oldest events, a bounded stretch at a time.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  the number of the last event to drop; the most to drop now
-- Replies    ok, then how many were dropped | invalid

define('trim', 2, function(through, limit)
  local m = meta()
  if tonumber(through) > m.events then return refuse('invalid', 'through is past the last event, ' .. m.events, 'through') end
  local count = math.max(math.min(through - m.trimmed, tonumber(limit)), 0)
  m.trimmed, m.changed = m.trimmed + count, true
  atCommit('XTRIM', EVENTS, 'MINID', (m.trimmed + 1) .. '-0')
  return OK .. count
end)
