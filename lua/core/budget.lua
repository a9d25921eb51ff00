-- How much serving of waiters, and clearing away of dead ones, is left to this script. It is
-- twice what a batch can admit, which is why a line drains under full load. When it runs out,
-- a timer is set for the line, and the next heartbeat or tick carries the work on.

local left = 256

-- How many more keys of leases with several this script may handle, at about 4 ms for them all. A call's
-- weight cannot say that: the id of a hold does not tell its keys, and a release does not know its heirs'.
local keysLeft = 1024

local budget = {
  -- Housekeeping sets this when it leaves something overdue to the next batch.
  behind = false,
  -- The sweep sets this when it does.
  unswept = false,
}

function budget.remains()
  return left > 0
end

function budget.spend(units)
  left = left - units
end

function budget.topUpTo(units)
  left = math.max(left, units)
end

function budget.spendKeys(count)
  keysLeft = keysLeft - count
end

-- Reports whether the batch should leave its remaining calls to another script.
function budget.isOutOfKeys()
  return keysLeft <= 0
end

return budget
