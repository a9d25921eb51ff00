-- For a minute, a release that is sent again succeeds instead of reporting a loss.
-- The expiring field 'x<secret>' says that the lease was released.

local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local reply = require 'core.store.reply'

local LIFE = 60000

local function note(secret)
  expiring.put('x' .. secret, '1', context.now + LIFE)
end

local function isNoted(secret)
  return expiring.get('x' .. secret) ~= false
end

-- Returns the reply to the release of a lease that has already ended.
local function replyForEnded(secret)
  if isNoted(secret) then return 'ok' end
  return reply.refuse('lease_lost')
end

return { note = note, isNoted = isNoted, replyForEnded = replyForEnded }
