-- How much serving of waiters, and clearing away of dead ones, is left to this script. It is
-- twice what a batch can admit, which is why a line drains under full load. When it runs out,
-- a timer is set for the line, and the next heartbeat or tick carries the work on. A frozen scope has none.

local context = require 'core.store.context'

local left = context.isFrozen and 0 or 256

-- How much more this script may do with large records, at about 4 ms for it all. The unit is one item of
-- such a record, at about 4 microseconds. A call's weight cannot say that, as its arguments do not tell the
-- size of the records that it will meet.
local effortLeft = 1024

local budget = {
  -- Housekeeping sets this when it leaves something overdue to the next batch.
  behind = false,
  -- The sweep sets this when it does.
  unswept = false,
  -- How many more units of its own overdue work the program may settle, beside serving waiters.
  settling = context.isFrozen and 0 or 128,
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

-- Once the effort is used up, the batch ends after the call that is running, and the engine sends the rest again.
-- The context has the flag so that a batch of small records need not load this module.
function budget.exert(units)
  effortLeft = effortLeft - units
  if effortLeft <= 0 then context.exhausted = true end
end

return budget
