-- The commit buffer: the only place from which a scope's data is written.
--
-- Redis never undoes a write. So steps only decide, and queue commands here, and
-- nothing is sent until everything that can raise an error has run.

-- unpack fails at 8,000 values, and sooner in the in-process engine. It is even, so pairs stay whole.
local MAX_VALUES = 1000

-- The list starts with room, as growing a table costs more than making it.
local commands, count = { false, false, false, false }, 0

-- A command is { name, key, values... }.
local function add(command)
  count = count + 1
  commands[count] = command
end

local function send()
  for i = 1, count do
    local command = commands[i]
    local name, size = command[1], #command
    if name == 'PUBLISH' then
      -- An ACL user may have no channels. Waiters then find out at their next heartbeat.
      redis.pcall(unpack(command))
    elseif size <= MAX_VALUES then
      redis.call(unpack(command))
    else
      for from = 3, size, MAX_VALUES do
        redis.call(name, command[2], unpack(command, from, math.min(from + MAX_VALUES - 1, size)))
      end
    end
  end
  count = 0
end

return { add = add, send = send }
