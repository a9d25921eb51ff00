-- Tells a lease that has ended from one whose grant Redis has lost. Tokens only rise, so Redis has seen the
-- grant of every lease up to the namespace's last token.
--
-- Putting a lease back raises the last token past others that have yet to be put back. So an expiring
-- field says what it was raised from. That counts only until the next token is taken: from then on, the key of a
-- missing lease may have had another holder.

local codec = require 'lock.gen.raise_record'
local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local token = require 'lock.lease.token'

local RAISE = 'Raise'
-- It outlasts several graces in a row, and ends before the note of a later release: see core/idempotency/released.lua.
local RAISE_LIFE = 30000

local raise = expiring.find(RAISE, codec)

local memory = {}

local function lastSeen()
  local counts = raise and raise.to == token.latest() and raise.endsAt > context.now
  return counts and raise.from or token.latest()
end

-- Returns the highest of a lease's tokens and its number, which is what the functions below take.
function memory.newestOf(lease)
  local newest = tonumber(lease.number) or 0
  for _, own in ipairs(lease.tokens) do newest = math.max(newest, own + 0) end
  return newest
end

function memory.hasSeen(newest)
  return newest <= lastSeen()
end

-- Makes every later token higher than those of a lease that is put back.
function memory.notePutBack(newest)
  if newest <= token.latest() then return end
  raise = { from = lastSeen(), to = newest, endsAt = context.now + RAISE_LIFE }
  expiring.put(RAISE, codec.encode(raise), raise.endsAt)
  token.raiseTo(newest)
end

-- Has every lease so far count as seen, so that one which was put back and is now broken stays so.
function memory.vouchForAll()
  token.take()
end

return memory
