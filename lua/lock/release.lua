-- release: ends a lease and hands each key that this frees to the head of its queue.
--
-- Keys       see lib/lock/state.lua
-- Arguments  the lease's secret; its keys, if the caller knows them. One that does not
--            is remote and may send the release again.
-- Replies    ok | lease_lost (it had lapsed, or an outer lease had)

function prefetch.release(secret, keys)
  want(main, 'l' .. secret)
  want(main, 'k' .. keys)
end

define('release', 2, function(secret, keys)
  local whole, l = sound(secret), leaseOf(secret)
  if l then endLease(l, not whole) end
  handOff()
  if not whole then return releasedOrLost(secret) end
  return keys == '' and noteReleased(secret) or 'ok'
end)
