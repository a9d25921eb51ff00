-- events: reads the feed.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  the number to start after, or '' for the oldest kept; the most to return
-- Replies    ok, then the number started after and the last event's number; then the events,
--            each its time, its kind and a coupon or campaign | cursor_expired

define('events', 2, function(after, limit)
  local m = meta()
  after, limit = after == '' and m.trimmed or tonumber(after), tonumber(limit)
  if after < m.trimmed then
    return refuse('cursor_expired', 'events up to ' .. m.trimmed .. ' have been trimmed')
  end
  if after > m.events then
    return refuse('cursor_expired', 'the feed ends at ' .. m.events .. ', before this cursor; Redis may have lost data')
  end
  local parts, last = { after .. FIELD .. m.events }, math.min(after + limit, m.events)
  while after < last do
    local entry = call('XRANGE', EVENTS, (after + 1) .. '-0', '+', 'COUNT', 1)[1]
    local batch = entry and split(entry[2][4], PART)
    local base = entry and tonumber(string.match(entry[1], '%d+')) - #batch
    if not entry or base > after then
      if #parts > 1 then break end
      return refuse('cursor_expired', 'event ' .. (after + 1) .. ' is missing from the feed')
    end
    for i = after - base + 1, math.min(#batch, last - base) do parts[#parts + 1] = entry[2][2] .. FIELD .. batch[i] end
    after = base + #batch
  end
  return OK .. concat(parts, PART)
end)
