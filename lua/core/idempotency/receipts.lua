-- Receipts make a request with an idempotency key take effect once, for 24 hours.
--
-- A receipt argument is the digest of the key, FIELD, and the digest of the request; or '' if
-- there is no key. It may go on with FIELD and a shorter life, in ms.
-- The expiring field 'r<key>' holds the request's digest, and then a result.

local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local reply = require 'core.store.reply'

local LIFE = 24 * 3600 * 1000
local RECEIPT = '^([^' .. FIELD .. ']*)' .. FIELD .. '([^' .. FIELD .. ']*)' .. FIELD .. '?(.*)'

-- Returns the digests of the key and of the request, and the life or ''.
local function digests(receipt)
  return string.match(receipt, RECEIPT)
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

-- Takes the life as a receipt argument has it, and returns when a receipt that is stored now expires.
local function expiryOf(life)
  return context.now + math.min(tonumber(life) or LIFE, LIFE)
end

local function remember(receipt, result)
  if receipt == '' then return end
  local key, request, life = digests(receipt)
  expiring.put('r' .. key, request .. result, expiryOf(life))
end

-- Makes a change at most once for a receipt, and returns the step's reply.
--
-- apply(args) makes the change, and returns the reply. Only 'ok' spends the receipt, so a request that was refused can
-- be sent again. The receipt keeps the reply's parts, or else the text that 'apply' returns after the reply.
--
-- A repeat gets 'replayed' and what was kept. If there is a 'replay', it gets replay(kept, args) instead.
local function once(receipt, apply, args, replay)
  local kept, reused = recall(receipt)
  if reused then return reused end
  if kept and replay then return replay(kept, args) end
  if kept then return reply.REPLAYED .. kept end

  local outcome, toKeep = apply(args)
  if receipt == '' then return outcome end
  local parts = outcome == 'ok' and '' or reply.okParts(outcome)
  if parts then remember(receipt, toKeep or parts) end
  return outcome
end

local function forget(key)
  expiring.drop('r' .. key)
end

local function want(key)
  expiring.want('r' .. key)
end

-- Ties a receipt to one owner, so that a successor inherits none.
local function scoped(owner, receipt)
  if receipt == '' then return '' end
  return owner .. receipt
end

return {
  digests = digests,
  expiryOf = expiryOf,
  recall = recall,
  remember = remember,
  once = once,
  forget = forget,
  want = want,
  scoped = scoped,
}
