-- configure: changes a sequence's settings, for the claims that end from now on.
--
-- Arguments  maxAttempts, nil to keep it; firstBackoff, nil to keep the backoff or 0 for none; maxBackoff;
--            receipt, or ''
-- Replies    ok or replayed | key_reused | not_found

local receipts = require 'core.idempotency.receipts'
local sequence = require 'ticket.sequence'

local function run(args)
  local settings, noSequence = sequence.find()
  if not settings then return noSequence end
  local earlier, reused = receipts.recall(args.receipt)
  if earlier or reused then return reused or 'replayed' end

  settings.maxAttempts = args.maxAttempts or settings.maxAttempts
  if args.firstBackoff then
    settings.firstBackoff = args.firstBackoff
    settings.maxBackoff = args.maxBackoff
  end
  if settings.firstBackoff > 0 then sequence.extend(settings) end
  settings.changed = true
  receipts.remember(args.receipt, '')
  return 'ok'
end

return { run = run }
