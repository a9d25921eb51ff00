-- remember: stores the result of work that took many steps, unless its receipt already has one.
--
-- Arguments  receipt; result
-- Replies    ok

local receipts = require 'core.idempotency.receipts'

local function run(args)
  local earlier, refusal = receipts.recall(args.receipt)
  if not earlier and not refusal then receipts.remember(args.receipt, args.result) end
  return 'ok'
end

return { run = run }
