-- resume: says that the calling process has caught up after an outage. See core/waiting/liveness.lua.
--
-- Arguments  grace, as its heartbeat's reply gave it
-- Replies    ok

local context = require 'core.store.context'
local liveness = require 'core.waiting.liveness'
local presence = require 'core.waiting.presence'

local function run(args)
  local process = presence.find(context.channel)
  if process and args.grace == liveness.get().graceFrom then presence.resume(process) end
  return 'ok'
end

return { run = run }
