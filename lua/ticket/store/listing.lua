-- Lists the sequence's queues. It is for reads, so it does not look in the buffer.

local hash = require 'core.store.hash'
local keys = require 'ticket.gen.keys'
local main = require('core.store.scope').main
local queues = require 'ticket.store.queues'

-- Returns every queue, in order of name.
local function all()
  local list = redis.call('ZRANGEBYLEX', keys.index, '[Q', '(R')
  for i, entry in ipairs(list) do
    list[i] = string.sub(entry, 2)
    hash.want(main, 'q' .. list[i])
  end
  for i, name in ipairs(list) do list[i] = queues.named(name) end
  return list
end

return { all = all }
