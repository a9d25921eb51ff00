-- inspect: shows one key, with up to 100 of its waiters.
--
-- Arguments  key
-- Replies    ok, then its status

local reply = require 'core.reply'
local status = require 'lock.status'

local function run(args)
  return reply.OK .. status(args.key, '100')
end

return { run = run }
