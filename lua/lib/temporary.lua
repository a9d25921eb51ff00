-- Records that end by themselves: waiters, holds, turns and 24-hour receipts.
--
-- KEYS[3] hash of the records
-- KEYS[4] sorted set of their fields, scored by when each may be swept

local RECEIPT_LIFE = 24 * 3600 * 1000
-- More than a batch can add, so the sweep keeps up.
local SWEEP_LIMIT = 512

local temporary, sweepTimes = hash(KEYS[3]), {}

local function keep(field, value, till)
  put(temporary, field, value)
  sweepTimes[field] = till
end

local function forget(field)
  drop(temporary, field)
  sweepTimes[field] = false
end

local function sweepTemporary()
  local due = call('ZRANGEBYSCORE', KEYS[4], '-inf', now, 'LIMIT', 0, SWEEP_LIMIT)
  for i = 1, #due do forget(due[i]) end
end

local function saveTemporary()
  if next(sweepTimes) and saveScores(KEYS[4], sweepTimes) then
    -- Only batches sweep, so a scope that falls out of use is left to Redis.
    atCommit('PEXPIRE', KEYS[3], 2 * RECEIPT_LIFE)
    atCommit('PEXPIRE', KEYS[4], 2 * RECEIPT_LIFE)
  end
end

-- A receipt is the digest of a key, FIELD, and the digest of its request; or ''.
-- Returns what was remembered, or false and a refusal if the request differs.
local function recall(receipt)
  if receipt == '' then return false end
  local key, request = unpack(split(receipt, FIELD))
  local stored = get(temporary, 'r' .. key)
  if not stored then return false end
  if sub(stored, 1, #request) ~= request then return false, refuse('key_reused') end
  return sub(stored, #request + 1)
end

local function remember(receipt, value)
  if receipt == '' then return end
  local key, request = unpack(split(receipt, FIELD))
  keep('r' .. key, request .. value, now + RECEIPT_LIFE)
end

-- Runs a change at most once for a receipt. Refusals do not spend it.
local function once(receipt, change)
  local first, reused = recall(receipt)
  if reused then return reused end
  if first then return 'replayed' .. PART .. first end
  local reply = change()
  if sub(reply, 1, #OK) == OK then remember(receipt, sub(reply, #OK + 1)) end
  return reply
end

-- For a minute, a release that is sent again succeeds instead of reporting a loss.
local function noteReleased(secret)
  keep('x' .. secret, '1', now + 60000)
  return 'ok'
end

local function releasedOrLost(secret)
  return get(temporary, 'x' .. secret) and 'ok' or refuse('lease_lost')
end
