-- Returns the secrets of up to 'limit' leases that have lapsed and are still stored.

local context = require 'core.store.context'
local flat = require 'lock.gen.flat'

local function secrets(limit)
  return redis.call('ZRANGEBYSCORE', flat.deadlines, '-inf', context.nowText, 'LIMIT', '0', limit)
end

return { secrets = secrets }
