-- held: lists keys that are in use, each with up to 5 of its holders and 5 of its waiters.
--
-- Arguments  cursor, of HSCAN; fields, about how many of the main hash's to visit
-- Replies    ok, then the next cursor or '', then each key's status

local main = require('core.store.scope').main
local reply = require 'core.store.reply'
local status = require('lock.key.status').describe

local function run(args)
  local cursor, found = unpack(redis.call('HSCAN', main.key, args.cursor, 'MATCH', 'k*', 'COUNT', args.fields))
  local parts = { cursor == '0' and '' or cursor }
  for i = 1, #found, 2 do
    local view, inUse = status(string.sub(found[i], 2), '5', '5')
    if inUse then parts[#parts + 1] = view end
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
