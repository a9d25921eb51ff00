-- The number of the latest batch that the calling process has resent, in a field of 'temporary'.
--
-- A resent batch has a copy that may still be on its way. Its batch record and its time limit keep that copy from
-- running, unless the record has expired and the clock has then stepped back. So the number is kept here too, for
-- longer than any network holds a packet. That must stand whatever the steps do, so it bypasses the commit buffer.

local context = require 'core.store.context'
local digits = require('core.store.digits').format
local keys = require 'core.gen.keys'

local LIFE = 3600000

local field = 'b' .. string.match(KEYS[1], ':batch:([^}]*)$')
local latest = tonumber(redis.call('HGET', keys.temporary, field) or '')

-- Reports whether a batch of this number, or a later one, has been resent.
local function has(number)
  return latest ~= nil and latest >= number + 0
end

local function keep(number)
  redis.call('HSET', keys.temporary, field, digits(math.max(number + 0, latest or 0)))
  redis.call('ZADD', keys.sweep, digits(context.now + LIFE), field)
  local keyLife = require('core.store.expiring').KEY_LIFE
  redis.call('PEXPIRE', keys.temporary, keyLife)
  redis.call('PEXPIRE', keys.sweep, keyLife)
end

return { has = has, keep = keep }
