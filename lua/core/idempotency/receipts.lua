-- Receipts make a request with an idempotency key take effect once, for 24 hours.
--
-- A receipt argument is the digest of the key, FIELD, and the digest of the request; or '' if
-- there is no key. It may go on with FIELD and a shorter life, in ms.
-- The expiring field 'r<key>' holds the request's digest, and then a result.

local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local reply = require 'core.store.reply'

local LIFE = 24 * 3600 * 1000

-- Returns the digests of the key and of the request, and the life or ''.
local function digests(receipt)
  return string.match(receipt, '^([^\31]*)\31([^\31]*)\31?(.*)')
end

-- Returns the remembered result; or nil, and a refusal if the key was used for another request.
local function recall(receipt)
  if receipt == '' then return nil end
  local key, request = digests(receipt)
  local stored = expiring.get('r' .. key)
  if not stored then return nil end
  if string.sub(stored, 1, #request) ~= request then return nil, reply.refuse('key_reused') end
  return string.sub(stored, #request + 1)
end

-- Returns when the receipt expires, or nil if there is no key.
local function remember(receipt, result)
  if receipt == '' then return nil end
  local key, request, life = digests(receipt)
  local sweepAt = context.now + math.min(tonumber(life) or LIFE, LIFE)
  expiring.put('r' .. key, request .. result, sweepAt)
  return sweepAt
end

local function forget(key)
  expiring.drop('r' .. key)
end

local function want(key)
  expiring.want('r' .. key)
end

-- Ties a receipt to one owner, such as a campaign's gen, so that a successor inherits none.
local function scoped(owner, receipt)
  if receipt == '' then return '' end
  return owner .. receipt
end

return { digests = digests, recall = recall, remember = remember, forget = forget, want = want, scoped = scoped }
