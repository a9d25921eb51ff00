-- The receipts of a ticket's finishes. Each has a copy of the ticket's result, so a purge must find them.
-- The expiring field 'n<number>' lists their keys, and lasts as long as the longest-lived of them.

local codec = require 'ticket.gen.outcomes_record'
local expiring = require 'core.store.expiring'
local progress = require 'ticket.gen.progress_record'
local receipts = require 'core.idempotency.receipts'
local text = require 'core.store.text'

-- Each finish rewrites the list. Receipts that fall off it are left to expire.
local MAX_LISTED = 100

local function want(number, receipt)
  receipts.want((receipts.digests(receipt)))
  expiring.want('n' .. number)
end

-- Lists the receipt that a finish is about to spend, and returns what it should keep: the ticket's progress.
local function add(ticket, receipt)
  local key, _, life = receipts.digests(receipt)
  local field = 'n' .. ticket.number
  local listed = expiring.find(field, codec) or codec.decode(codec.BLANK)
  local keys = text.split(listed.keys, LIST)
  keys[#keys + 1] = key
  if #keys > MAX_LISTED then table.remove(keys, 1) end
  listed.keys = table.concat(keys, LIST)
  listed.sweepAt = math.max(listed.sweepAt, receipts.expiryOf(life))
  expiring.put(field, codec.encode(listed), listed.sweepAt)
  return progress.encode(ticket)
end

-- Drops the receipts of a ticket that is being purged, and returns how many it had. No retry
-- misses them, as a finish looks for its ticket first.
local function forget(number)
  local field = 'n' .. number
  local listed = expiring.find(field, codec)
  if not listed then return 0 end
  local keys = text.split(listed.keys, LIST)
  for _, key in ipairs(keys) do receipts.forget(key) end
  expiring.drop(field)
  return #keys
end

return { want = want, add = add, forget = forget }
