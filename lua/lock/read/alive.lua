-- alive: checks a lease without renewing it.
--
-- Keys       see lib/lock/state.lua
-- Arguments  the lease's secret
-- Replies    ok | lease_lost

define('alive', 1, function(secret)
  local l = leaseOf(secret)
  return l and l.deadline > now and not find(l.marks, 'd', 1, true) and 'ok' or refuse('lease_lost', 'the parent lease has ended')
end)
