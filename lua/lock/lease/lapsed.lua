-- The leases and bundles that have lapsed and are still stored.

local context = require 'core.store.context'
local flat = require 'lock.gen.flat'

-- Returns up to 'limit' members of 'deadlines'.
local function members(limit)
  return redis.call('ZRANGEBYSCORE', flat.deadlines, '-inf', context.nowText, 'LIMIT', '0', limit)
end

return { members = members }
