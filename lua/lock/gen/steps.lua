-- Code generated from internal/schema. DO NOT EDIT.

-- Returns a step's module.
local function load(name)
  if name == 'acquire' then return require 'lock.steps.acquire' end
  if name == 'release' then return require 'lock.steps.release' end
  if name == 'renew' then return require 'lock.steps.renew' end
  if name == 'recall' then return require 'core.steps.recall' end
  if name == 'remember' then return require 'core.steps.remember' end
end

-- Returns the step and the arguments of the call that starts at ARGV[at], and where the next one starts.
local function readCall(at)
  local ARGV = ARGV
  local name = ARGV[at]
  if name == 'acquire' then
    return name, {
      phase = ARGV[at + 1],
      secret = ARGV[at + 2],
      keys = ARGV[at + 3],
      ttl = ARGV[at + 4],
      wait = ARGV[at + 5],
      number = ARGV[at + 6],
      owner = ARGV[at + 7],
      parent = ARGV[at + 8],
      receipt = ARGV[at + 9],
    }, at + 10
  end
  if name == 'release' then
    return name, {
      secret = ARGV[at + 1],
      keys = ARGV[at + 2],
    }, at + 3
  end
  if name == 'renew' then
    return name, {
      secret = ARGV[at + 1],
    }, at + 2
  end
  if name == 'recall' then
    return name, {
      receipt = ARGV[at + 1],
    }, at + 2
  end
  if name == 'remember' then
    return name, {
      receipt = ARGV[at + 1],
      result = ARGV[at + 2],
    }, at + 3
  end
  error('there is no step ' .. name)
end

return { FORMAT = 1, load = load, readCall = readCall }
