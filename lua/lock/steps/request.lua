-- request: is acquire for a lease that is shared, weighted or bounded.
--
-- Arguments  phase; secret; keys; ttl; wait; number; owner; parent; receipt: as for acquire. Then weights and limits,
--            one of each for each key, and maxHold and minHold: see the terms record in internal/schema
-- Replies    as for acquire

local acquire = require 'lock.steps.acquire'

local function run(args)
  -- A lease changes its terms, and a failed batch runs again with the same arguments.
  function args.newTerms()
    return {
      weights = { unpack(args.weights) },
      limits = { unpack(args.limits) },
      maxHold = args.maxHold,
      minHold = args.minHold,
      began = 0,
      askedWeights = {},
      askedLimits = {},
    }
  end
  return acquire.run(args)
end

return { prefetch = acquire.prefetch, run = run }
