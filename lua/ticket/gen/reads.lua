-- Code generated from internal/schema. DO NOT EDIT.

local split = require('core.store.text').split

-- Returns a step's module.
local function load(name)
  if name == 'sequence' then return require 'ticket.reads.sequence' end
  if name == 'ticket' then return require 'ticket.reads.ticket' end
  if name == 'tickets' then return require 'ticket.reads.tickets' end
  if name == 'finished' then return require 'ticket.reads.finished' end
  if name == 'registered' then return require 'ticket.reads.registered' end
  if name == 'probe' then return require 'ticket.reads.probe' end
  if name == 'totals' then return require 'ticket.reads.totals' end
  if name == 'examine' then return require 'ticket.reads.examine' end
  if name == 'loss' then return require 'core.reads.loss' end
  if name == 'kept' then return require 'core.reads.kept' end
end

-- Returns the step and the arguments of the call that starts at ARGV[at], and where the next one starts.
local function readCall(at)
  local ARGV = ARGV
  local name = ARGV[at]
  if name == 'sequence' then
    return name, {
      tidyFirst = ARGV[at + 1] == '1',
    }, at + 2
  end
  if name == 'ticket' then
    return name, {
      tidyFirst = ARGV[at + 1] == '1',
      prefix = ARGV[at + 2],
      number = ARGV[at + 3],
    }, at + 4
  end
  if name == 'tickets' then
    return name, {
      tidyFirst = ARGV[at + 1] == '1',
      after = ARGV[at + 2],
      limit = ARGV[at + 3] + 0,
      state = ARGV[at + 4],
      queue = ARGV[at + 5],
      parent = ARGV[at + 6],
      label = ARGV[at + 7],
      group = ARGV[at + 8],
    }, at + 9
  end
  if name == 'finished' then
    return name, {
      numbers = split(ARGV[at + 1], '\030'),
    }, at + 2
  end
  if name == 'registered' then
    return name, {
      after = ARGV[at + 1],
      limit = ARGV[at + 2] + 0,
    }, at + 3
  end
  if name == 'probe' then
    return name, {
      numbers = split(ARGV[at + 1], '\030'),
      digests = split(ARGV[at + 2], '\030'),
    }, at + 3
  end
  if name == 'totals' then
    return name, {
    }, at + 1
  end
  if name == 'examine' then
    return name, {
      state = ARGV[at + 1],
      after = ARGV[at + 2],
      limit = ARGV[at + 3] + 0,
    }, at + 4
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
