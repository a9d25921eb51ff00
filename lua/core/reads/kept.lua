-- kept: whether the scope has a position. See core/store/history.lua.
--
-- Arguments  epoch; point
-- Replies    ok | not_found

local history = require 'core.store.history'

local function run(args)
  return history.has(args.epoch, args.point) and 'ok' or 'not_found'
end

return { run = run }
