-- inspect: shows one key, with up to 1,000 of its holders and 100 of its waiters.
--
-- Arguments  key
-- Replies    ok, then its status

local reply = require 'core.store.reply'
local status = require('lock.key.status').describe

local function run(args)
  return reply.OK .. status(args.key, '1000', '100')
end

return { run = run }
