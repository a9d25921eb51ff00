-- configure: changes a sequence's settings, for the claims that end from now on.
--
-- Arguments  maxAttempts, nil to keep it; firstBackoff, nil to keep the backoff or 0 for none; maxBackoff;
--            receipt, or ''
-- Replies    ok or replayed | key_reused | not_found

local receipts = require 'core.idempotency.receipts'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'

local function configure(args)
  local settings = sequence.find()
  if args.maxAttempts then settings.maxAttempts = text.digits(args.maxAttempts) end
  if args.firstBackoff then
    settings.firstBackoff = args.firstBackoff
    settings.maxBackoff = args.maxBackoff
  end
  settings.changed = true
  return 'ok'
end

local function run(args)
  local exists, noSequence = sequence.find()
  if not exists then return noSequence end
  return receipts.once(args.receipt, configure, args)
end

return { run = run }
