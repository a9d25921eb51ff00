-- Runs one read, and changes nothing. Returns its reply, or an error of core/store/scope.lua.

local scope = require 'core.store.scope'

-- 'reads' is the program's generated table of reads.
local function run(reads)
  local refusal = scope.formatRefusal()
  if refusal then return refusal end

  if ARGV[1] == 'acknowledged' then
    -- WAIT covers only this connection's writes, so rewrite the batch record as it is.
    -- The PEXPIRE comes first because a full Redis allows it, and then the rest.
    redis.call('PEXPIRE', KEYS[1], '60000')
    redis.call('SET', KEYS[1], redis.call('GET', KEYS[1]) or '0', 'PX', '60000')
  end
  local name, call = reads.readCall(require('core.store.context').FIRST_CALL)
  local ran, result = pcall(reads.load(name).run, call)
  if ran then return result end
  return require('core.batch.failure').replyFor(result)
end

return { run = run }
