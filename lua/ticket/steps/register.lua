-- register: notes or removes a sequence's name. Sequences are in different Cluster slots, so the
-- list of them lives in the scope with the empty name.
--
-- Arguments  name; remove
-- Replies    ok

local index = require 'ticket.store.index'
local sorted_set = require 'core.store.sorted_set'

local function run(args)
  if args.remove then
    sorted_set.remove(index.set, args.name)
  else
    sorted_set.put(index.set, args.name, '0')
  end
  return 'ok'
end

return { run = run }
