-- Changes a campaign at most once for a receipt, and returns the reply. A refusal does not spend the receipt.
-- The receipt is not tied to a gen, so a late repeat leaves alone a new campaign of the same name.

local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'

return function(receipt, apply, args)
  local earlier, reused = receipts.recall(receipt)
  if reused then return reused end
  if earlier then return reply.REPLAYED .. earlier end
  local outcome = apply(args)
  if string.sub(outcome, 1, #reply.OK) == reply.OK then receipts.remember(receipt, reply.okParts(outcome)) end
  return outcome
end
