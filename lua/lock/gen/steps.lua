-- Code generated from internal/schema. DO NOT EDIT.

local split = require('core.store.text').split

-- Returns a step's module.
local function load(name)
  if name == 'acquire' then return require 'lock.steps.acquire' end
  if name == 'request' then return require 'lock.steps.request' end
  if name == 'evict' then return require 'lock.steps.evict' end
  if name == 'release' then return require 'lock.steps.release' end
  if name == 'renew' then return require 'lock.steps.renew' end
  if name == 'reassert' then return require 'lock.steps.reassert' end
  if name == 'join' then return require 'lock.steps.join' end
  if name == 'prolong' then return require 'lock.steps.prolong' end
  if name == 'reinstate' then return require 'lock.steps.reinstate' end
  if name == 'branch' then return require 'lock.steps.branch' end
  if name == 'expect' then return require 'lock.steps.expect' end
  if name == 'prune' then return require 'lock.steps.prune' end
  if name == 'settle' then return require 'lock.steps.settle' end
  if name == 'verify' then return require 'core.steps.verify' end
  if name == 'stop' then return require 'core.steps.stop' end
  if name == 'accept' then return require 'core.steps.accept' end
  if name == 'recall' then return require 'core.steps.recall' end
  if name == 'remember' then return require 'core.steps.remember' end
  if name == 'beat' then return require 'core.steps.beat' end
  if name == 'resume' then return require 'core.steps.resume' end
  if name == 'tick' then return require 'core.steps.tick' end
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
  if name == 'request' then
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
      weights = split(ARGV[at + 10], '\030'),
      limits = split(ARGV[at + 11], '\030'),
      maxHold = ARGV[at + 12] + 0,
      minHold = ARGV[at + 13] + 0,
    }, at + 14
  end
  if name == 'evict' then
    return name, {
      key = ARGV[at + 1],
      token = ARGV[at + 2],
      force = ARGV[at + 3] == '1',
      receipt = ARGV[at + 4],
    }, at + 5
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
      describe = ARGV[at + 2] == '1',
    }, at + 3
  end
  if name == 'reassert' then
    return name, {
      secret = ARGV[at + 1],
      left = ARGV[at + 2] + 0,
      record = ARGV[at + 3],
      keys = ARGV[at + 4],
      tokens = ARGV[at + 5],
      ttl = ARGV[at + 6],
      owner = ARGV[at + 7],
      weights = ARGV[at + 8],
      limits = ARGV[at + 9],
    }, at + 10
  end
  if name == 'join' then
    return name, {
      secret = ARGV[at + 1],
      bundle = ARGV[at + 2],
      joins = ARGV[at + 3] + 0,
      releases = ARGV[at + 4] + 0,
    }, at + 5
  end
  if name == 'prolong' then
    return name, {
      bundle = ARGV[at + 1],
      joins = ARGV[at + 2] + 0,
      releases = ARGV[at + 3] + 0,
      ttl = ARGV[at + 4] + 0,
    }, at + 5
  end
  if name == 'reinstate' then
    return name, {
      secret = ARGV[at + 1],
    }, at + 2
  end
  if name == 'branch' then
    return name, {
      parent = ARGV[at + 1],
      namespace = ARGV[at + 2],
      secret = ARGV[at + 3],
      receipt = ARGV[at + 4],
      within = ARGV[at + 5] + 0,
    }, at + 6
  end
  if name == 'expect' then
    return name, {
      root = ARGV[at + 1],
      namespace = ARGV[at + 2],
      secret = ARGV[at + 3],
      receipt = ARGV[at + 4],
      within = ARGV[at + 5] + 0,
    }, at + 6
  end
  if name == 'prune' then
    return name, {
      root = ARGV[at + 1],
      stamp = ARGV[at + 2] + 0,
    }, at + 3
  end
  if name == 'settle' then
    return name, {
      key = ARGV[at + 1],
    }, at + 2
  end
  if name == 'verify' then
    return name, {
    }, at + 1
  end
  if name == 'stop' then
    return name, {
      cause = ARGV[at + 1],
    }, at + 2
  end
  if name == 'accept' then
    return name, {
      next = ARGV[at + 1] + 0,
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
  if name == 'beat' then
    return name, {
      stamp = ARGV[at + 1],
      previousStamp = ARGV[at + 2],
      wakeCursor = ARGV[at + 3],
      active = ARGV[at + 4] == '1',
      closing = ARGV[at + 5] == '1',
      placed = ARGV[at + 6],
      departed = ARGV[at + 7],
      listCursor = ARGV[at + 8],
    }, at + 9
  end
  if name == 'resume' then
    return name, {
      grace = ARGV[at + 1] + 0,
    }, at + 2
  end
  if name == 'tick' then
    return name, {
    }, at + 1
  end
  error('there is no step ' .. name)
end

return { load = load, readCall = readCall }
