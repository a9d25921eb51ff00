-- Joins the commands of independent calls, so that a batch sends one of each name to each key.

local buffer = require 'core.store.buffer'

local byKey, touched = {}, {}

-- Says what the next call reads and writes. If an earlier call has touched that, its commands are sent first.
local function touch(subject)
  if touched[subject] then
    buffer.send()
    byKey = {}
    touched = {}
  end
  touched[subject] = true
end

-- Is the buffer's add, for a command that takes any number of values and whose order among the others does not matter.
local function add(command)
  local name, key = command[1], command[2]
  local byName = byKey[key] or {}
  byKey[key] = byName
  local earlier = byName[name]
  if earlier and name ~= 'PUBLISH' then
    local offset = #earlier - 2
    for i = 3, #command do earlier[offset + i] = command[i] end
  else
    byName[name] = command
    buffer.add(command)
  end
end

return { touch = touch, add = add }
