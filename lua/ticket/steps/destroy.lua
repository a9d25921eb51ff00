-- destroy: removes a sequence with all its tickets, at once. Redis frees the memory in the background.
-- Waiting claims find their process gone at its next heartbeat, ask again, and get not_found.
--
-- Arguments  receipt, or ''
-- Replies    ok or replayed | key_reused | not_found

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'
local coreKeys = require 'core.gen.keys'
local keys = require 'ticket.gen.keys'
local receipts = require 'core.idempotency.receipts'
local sequence = require 'ticket.store.sequence'

-- This comes after the commit has written what the batch's housekeeping changed.
local function unlinkData()
  for _, key in pairs(keys) do buffer.add({ 'UNLINK', key }) end
  buffer.add({ 'UNLINK', coreKeys.main, coreKeys.timers })
end

local function destroy()
  local exists, noSequence = sequence.find()
  if not exists then return noSequence end

  -- These go before the commit, so that it can leave this step's receipt, which spares a successor.
  buffer.add({ 'UNLINK', coreKeys.temporary, coreKeys.sweep, coreKeys.wakes })
  commit.register({ stage = commit.FINISH, save = unlinkData })
  return 'ok'
end

local function run(args)
  return receipts.once(args.receipt, destroy, args)
end

return { run = run }
