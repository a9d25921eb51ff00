-- kept: whether the scope has a position. See core/store/history.lua.
--
-- Arguments  epoch; point
-- Replies    ok | not_found

local epochs = require 'core.store.epochs'

local function run(args)
  return epochs.has(args.epoch, args.point) and 'ok' or 'not_found'
end

return { run = run }
