-- recall: looks up the receipt of work that takes many steps, such as an import.
--
-- Arguments  receipt
-- Replies    ok (not done yet) | replayed, then the result | key_reused

local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'

local function run(args)
  local result, refusal = receipts.recall(args.receipt)
  if result then return reply.REPLAYED .. result end
  return refusal or 'ok'
end

return { run = run }
