-- The hashes that grow with the number of tickets.

local hash = require 'core.store.hash'
local keys = require 'ticket.gen.keys'

return {
  -- A ticket's number -> its body record.
  bodies = hash.new(keys.bodies),
  -- A ticket's number -> its state record.
  states = hash.new(keys.states),
  -- The digest of an idempotency key -> the request's digest, then the number. 'f<fingerprint>' -> the number.
  receipts = hash.new(keys.receipts),
}
