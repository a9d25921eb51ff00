-- Code generated from internal/schema. DO NOT EDIT.

-- Returns a step's module.
local function load(name)
  if name == 'family' then return require 'lock.reads.family' end
  if name == 'inspect' then return require 'lock.reads.inspect' end
  if name == 'leader' then return require 'lock.reads.leader' end
  if name == 'held' then return require 'lock.reads.held' end
  if name == 'loss' then return require 'core.reads.loss' end
  if name == 'kept' then return require 'core.reads.kept' end
end

-- Returns the step and the arguments of the call that starts at ARGV[at], and where the next one starts.
local function readCall(at)
  local ARGV = ARGV
  local name = ARGV[at]
  if name == 'family' then
    return name, {
      secret = ARGV[at + 1],
    }, at + 2
  end
  if name == 'inspect' then
    return name, {
      key = ARGV[at + 1],
    }, at + 2
  end
  if name == 'leader' then
    return name, {
      key = ARGV[at + 1],
      known = ARGV[at + 2] + 0,
    }, at + 3
  end
  if name == 'held' then
    return name, {
      cursor = ARGV[at + 1],
      fields = ARGV[at + 2],
    }, at + 3
  end
  if name == 'loss' then
    return name, {
    }, at + 1
  end
  if name == 'kept' then
    return name, {
      epoch = ARGV[at + 1],
      point = ARGV[at + 2] + 0,
    }, at + 3
  end
  error('there is no step ' .. name)
end

return { load = load, readCall = readCall }
