-- Code generated from internal/schema. DO NOT EDIT.

local split = require('core.store.text').split

-- Returns a step's module.
local function load(name)
  if name == 'campaign' then return require 'coupon.reads.campaign' end
  if name == 'campaigns' then return require 'coupon.reads.campaigns' end
  if name == 'coupon' then return require 'coupon.reads.coupon' end
  if name == 'events' then return require 'coupon.reads.events' end
  if name == 'examine' then return require 'coupon.reads.examine' end
  if name == 'history' then return require 'coupon.reads.history' end
  if name == 'owned' then return require 'coupon.reads.owned' end
  if name == 'position' then return require 'coupon.reads.position' end
  if name == 'ranked' then return require 'coupon.reads.ranked' end
  if name == 'unissued' then return require 'coupon.reads.unissued' end
  if name == 'reservation' then return require 'coupon.reads.reservation' end
  if name == 'reservedBy' then return require 'coupon.reads.reservedBy' end
  if name == 'reservedOf' then return require 'coupon.reads.reservedOf' end
  if name == 'changes' then return require 'coupon.reads.changes' end
  if name == 'loss' then return require 'core.reads.loss' end
  if name == 'kept' then return require 'core.reads.kept' end
end

-- Returns the step and the arguments of the call that starts at ARGV[at], and where the next one starts.
local function readCall(at)
  local ARGV = ARGV
  local name = ARGV[at]
  if name == 'campaign' then
    return name, {
      name = ARGV[at + 1],
      withWaves = ARGV[at + 2] == '1',
    }, at + 3
  end
  if name == 'campaigns' then
    return name, {
      after = ARGV[at + 1],
      limit = ARGV[at + 2] + 0,
      publicOnly = ARGV[at + 3] == '1',
    }, at + 4
  end
  if name == 'coupon' then
    return name, {
      keys = split(ARGV[at + 1], '\030'),
    }, at + 2
  end
  if name == 'events' then
    return name, {
      after = tonumber(ARGV[at + 1]),
      limit = ARGV[at + 2] + 0,
      overlap = ARGV[at + 3] == '1',
    }, at + 4
  end
  if name == 'examine' then
    return name, {
      name = ARGV[at + 1],
      gen = ARGV[at + 2],
      after = ARGV[at + 3] + 0,
      limit = ARGV[at + 4] + 0,
    }, at + 5
  end
  if name == 'history' then
    return name, {
      name = ARGV[at + 1],
      before = tonumber(ARGV[at + 2]),
      limit = ARGV[at + 3] + 0,
    }, at + 4
  end
  if name == 'owned' then
    return name, {
      user = ARGV[at + 1],
      gen = ARGV[at + 2],
      rank = ARGV[at + 3] + 0,
      limit = ARGV[at + 4] + 0,
      publicOnly = ARGV[at + 5] == '1',
    }, at + 6
  end
  if name == 'position' then
    return name, {
      receipt = ARGV[at + 1],
      publicOnly = ARGV[at + 2] == '1',
    }, at + 3
  end
  if name == 'ranked' then
    return name, {
      name = ARGV[at + 1],
      gen = ARGV[at + 2],
      after = ARGV[at + 3] + 0,
      limit = ARGV[at + 4] + 0,
      pendingOnly = ARGV[at + 5] == '1',
    }, at + 6
  end
  if name == 'unissued' then
    return name, {
      name = ARGV[at + 1],
      gen = ARGV[at + 2],
      after = ARGV[at + 3] + 0,
      limit = ARGV[at + 4] + 0,
    }, at + 5
  end
  if name == 'reservation' then
    return name, {
      id = ARGV[at + 1],
      shopper = ARGV[at + 2],
    }, at + 3
  end
  if name == 'reservedBy' then
    return name, {
      user = ARGV[at + 1],
      after = ARGV[at + 2],
      limit = ARGV[at + 3] + 0,
      publicOnly = ARGV[at + 4] == '1',
    }, at + 5
  end
  if name == 'reservedOf' then
    return name, {
      name = ARGV[at + 1],
      gen = ARGV[at + 2],
      section = ARGV[at + 3],
      after = ARGV[at + 4],
      limit = ARGV[at + 5] + 0,
      inspect = ARGV[at + 6] == '1',
    }, at + 7
  end
  if name == 'changes' then
    return name, {
      after = ARGV[at + 1] + 0,
    }, at + 2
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
