-- Drops the expiring fields that are due. It acts once in a script call.

local context = require 'core.context'
local keys = require 'core.gen.keys'

-- More than a batch can add, so the sweep keeps up.
local LIMIT = '512'

local swept = false

return function()
  if swept then return end
  swept = true
  local due = redis.call('ZRANGEBYSCORE', keys.sweep, '-inf', context.nowText, 'LIMIT', '0', LIMIT)
  for i = 1, #due do require('core.expiring').dropUnlessRenewed(due[i]) end
end
