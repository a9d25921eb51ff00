-- Tells a waiter that an earlier one has the same idempotency key. Its turn then comes with that one's,
-- which wakes only that one, so it has to poll. The expiring field 'q<key>' has the earlier waiter's id.

local expiring = require 'core.store.expiring'
local receipts = require 'core.idempotency.receipts'

-- Reports whether a waiter must poll. 'isWaiting' takes the id of another.
return function(receipt, id, deadline, isWaiting)
  local field = 'q' .. receipts.digests(receipt)
  local earlier = expiring.get(field)
  if earlier and earlier ~= id and isWaiting(earlier) then return true end
  expiring.put(field, id, deadline)
  return false
end
