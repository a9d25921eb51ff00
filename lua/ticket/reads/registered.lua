-- registered: lists the names that the register step has noted.
--
-- Arguments  after, the name to start after; limit
-- Replies    ok, then the next cursor or '', then each name

local keys = require 'ticket.gen.keys'
local reply = require 'core.store.reply'

local function run(args)
  local names = redis.call('ZRANGEBYLEX', keys.index, '(' .. args.after, '+', 'LIMIT', '0', args.limit + 1)
  local cursor = #names > args.limit and names[args.limit] or ''
  return reply.OK .. cursor .. PART .. table.concat(names, PART, 1, math.min(#names, args.limit))
end

return { run = run }
