-- Code generated from internal/schema. DO NOT EDIT.

local split = require('core.store.text').split

-- Returns a step's module.
local function load(name)
  if name == 'create' then return require 'ticket.steps.create' end
  if name == 'claim' then return require 'ticket.steps.claim' end
  if name == 'checkin' then return require 'ticket.steps.checkin' end
  if name == 'finish' then return require 'ticket.steps.finish' end
  if name == 'extend' then return require 'ticket.steps.extend' end
  if name == 'tidy' then return require 'ticket.steps.tidy' end
  if name == 'init' then return require 'ticket.steps.init' end
  if name == 'configure' then return require 'ticket.steps.configure' end
  if name == 'destroy' then return require 'ticket.steps.destroy' end
  if name == 'revive' then return require 'ticket.steps.revive' end
  if name == 'register' then return require 'ticket.steps.register' end
  if name == 'occupy' then return require 'ticket.steps.occupy' end
  if name == 'vacate' then return require 'ticket.steps.vacate' end
  if name == 'allot' then return require 'ticket.steps.allot' end
  if name == 'import' then return require 'ticket.steps.import' end
  if name == 'purge' then return require 'ticket.steps.purge' end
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
  if name == 'create' then
    return name, {
      state = ARGV[at + 1],
      queue = ARGV[at + 2],
      parent = ARGV[at + 3],
      labels = ARGV[at + 4],
      payload = ARGV[at + 5],
      fingerprint = ARGV[at + 6],
      key = ARGV[at + 7],
      request = ARGV[at + 8],
      life = ARGV[at + 9],
      hold = ARGV[at + 10],
    }, at + 11
  end
  if name == 'claim' then
    return name, {
      phase = ARGV[at + 1],
      secret = ARGV[at + 2],
      queue = ARGV[at + 3],
      worker = ARGV[at + 4],
      ttl = ARGV[at + 5],
      wait = ARGV[at + 6] + 0,
      receipt = ARGV[at + 7],
      number = ARGV[at + 8],
      granted = ARGV[at + 9],
      provisional = ARGV[at + 10] == '1',
    }, at + 11
  end
  if name == 'checkin' then
    return name, {
      numbers = split(ARGV[at + 1], '\030'),
      claims = split(ARGV[at + 2], '\030'),
    }, at + 3
  end
  if name == 'finish' then
    return name, {
      verb = ARGV[at + 1],
      prefix = ARGV[at + 2],
      number = ARGV[at + 3],
      claim = ARGV[at + 4],
      result = ARGV[at + 5],
      receipt = ARGV[at + 6],
      failure = ARGV[at + 7],
      delay = ARGV[at + 8] + 0,
      final = ARGV[at + 9] == '1',
    }, at + 10
  end
  if name == 'extend' then
    return name, {
      prefix = ARGV[at + 1],
      number = ARGV[at + 2],
      claim = ARGV[at + 3],
      ttl = ARGV[at + 4],
      atLeast = ARGV[at + 5] + 0,
    }, at + 6
  end
  if name == 'tidy' then
    return name, {
    }, at + 1
  end
  if name == 'init' then
    return name, {
      prefix = ARGV[at + 1],
      start = ARGV[at + 2] + 0,
      maxAttempts = ARGV[at + 3] + 0,
      width = ARGV[at + 4] + 0,
      firstBackoff = ARGV[at + 5] + 0,
      maxBackoff = ARGV[at + 6] + 0,
    }, at + 7
  end
  if name == 'configure' then
    return name, {
      maxAttempts = tonumber(ARGV[at + 1]),
      firstBackoff = tonumber(ARGV[at + 2]),
      maxBackoff = ARGV[at + 3] + 0,
      receipt = ARGV[at + 4],
    }, at + 5
  end
  if name == 'destroy' then
    return name, {
      receipt = ARGV[at + 1],
    }, at + 2
  end
  if name == 'revive' then
    return name, {
      queue = ARGV[at + 1],
      parent = ARGV[at + 2],
      label = ARGV[at + 3],
      group = ARGV[at + 4],
      limit = ARGV[at + 5] + 0,
      receipt = ARGV[at + 6],
    }, at + 7
  end
  if name == 'register' then
    return name, {
      name = ARGV[at + 1],
      remove = ARGV[at + 2] == '1',
    }, at + 3
  end
  if name == 'occupy' then
    return name, {
      file = ARGV[at + 1],
      run = ARGV[at + 2],
      ttl = ARGV[at + 3] + 0,
    }, at + 4
  end
  if name == 'vacate' then
    return name, {
      file = ARGV[at + 1],
      run = ARGV[at + 2],
      complete = ARGV[at + 3] == '1',
    }, at + 4
  end
  if name == 'allot' then
    return name, {
      lowest = ARGV[at + 1] + 0,
      highest = ARGV[at + 2] + 0,
      unused = ARGV[at + 3] + 0,
    }, at + 4
  end
  if name == 'import' then
    return name, {
      rows = ARGV[at + 1],
    }, at + 2
  end
  if name == 'purge' then
    return name, {
      state = ARGV[at + 1],
      after = ARGV[at + 2],
      limit = ARGV[at + 3] + 0,
      before = ARGV[at + 4] + 0,
      records = ARGV[at + 5] == '1',
    }, at + 6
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
