-- loss: why the scope is stopped.
--
-- Arguments  none
-- Replies    ok, then the loss record | ok alone (it is not stopped)

local history = require 'core.store.history'
local reply = require 'core.store.reply'

local function run()
  return history.stopped and reply.OK .. history.stopped or 'ok'
end

return { run = run }
