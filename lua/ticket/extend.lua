-- extend: gives a claim its full ttl again. It never shortens one, as the reply may be lost.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  the id's prefix and number; the claim's secret; a new ttl in ms, or 0
-- Replies    ok, then the ticket | not_found | invalid | lease_lost

define('extend', 4, function(prefix, number, claim, ttl)
  local t, refusal = ticketNamed(prefix, number)
  if not t then return refusal end
  if t.claim ~= claim or t.ended ~= '' or tonumber(t.deadline) <= now then return refuse('lease_lost', 'the claim has ended') end
  if ttl ~= '0' then t.ttl = ttl end
  setDeadline(t, math.max(tonumber(t.deadline), now + t.ttl))
  return OK .. ticketView(t)
end)
