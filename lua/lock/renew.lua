-- renew: extends a lease to its full ttl. It never shortens one, as the reply may be lost.
--
-- Keys       see lib/lock/state.lua
-- Arguments  the lease's secret
-- Replies    ok, then secret, ms left, tokens and keys | lease_lost

function prefetch.renew(secret)
  want(main, 'l' .. secret)
end

define('renew', 1, function(secret)
  local l = sound(secret)
  if not l then return refuse('lease_lost') end
  prolong(l, math.max(l.deadline, now + l.ttl))
  return OK .. leaseView(l)
end)
