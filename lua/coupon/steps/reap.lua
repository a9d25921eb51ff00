-- reap: removes some records of deleted campaigns.
--
-- Arguments  limit, the most codes to remove
-- Replies    ok (none is left) | again

local reaper = require 'coupon.reaper'
local reply = require 'core.store.reply'

local function run(args)
  return reaper.reap(args.limit) and reply.AGAIN or 'ok'
end

return { run = run }
