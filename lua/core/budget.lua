-- How much serving of waiters, and clearing away of dead ones, is left to this script. It is
-- twice what a batch can admit, which is why a line drains under full load. When it runs out,
-- a timer is set for the line, and the next heartbeat or tick carries the work on.

local left = 256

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

return budget
