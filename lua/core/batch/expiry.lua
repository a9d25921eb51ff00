-- Drops the expiring fields that are due. It is housekeeping, so it comes before the batch
-- puts any: it reads their times from Redis, not from the buffer.

local context = require 'core.store.context'
local keys = require 'core.gen.keys'

-- More than a batch can add, so the sweep keeps up.
local LIMIT = '512'

local function sweep()
  local due = redis.call('ZRANGEBYSCORE', keys.sweep, '-inf', context.nowText, 'LIMIT', '0', LIMIT)
  for i = 1, #due do
    require('core.store.expiring').drop(due[i])
    -- A waiter that ends this way leaves its slot in a line.
    if string.sub(due[i], 1, 1) == 'w' then require('core.waiting.orphan_scan').request() end
  end
  if due[1] and #due == LIMIT + 0 then require('core.waiting.budget').unswept = true end
end

return { sweep = sweep }
