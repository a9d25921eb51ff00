-- Code generated from internal/schema. DO NOT EDIT.

local split = require('core.store.text').split

-- Returns a step's module.
local function load(name)
  if name == 'issue' then return require 'coupon.steps.issue' end
  if name == 'prepare' then return require 'coupon.steps.prepare' end
  if name == 'conclude' then return require 'coupon.steps.conclude' end
  if name == 'redeem' then return require 'coupon.steps.redeem' end
  if name == 'revoke' then return require 'coupon.steps.revoke' end
  if name == 'lock' then return require 'coupon.steps.lock' end
  if name == 'renew' then return require 'coupon.steps.renew' end
  if name == 'unlock' then return require 'coupon.steps.unlock' end
  if name == 'create' then return require 'coupon.steps.create' end
  if name == 'update' then return require 'coupon.steps.update' end
  if name == 'topup' then return require 'coupon.steps.topup' end
  if name == 'delete' then return require 'coupon.steps.delete' end
  if name == 'reap' then return require 'coupon.steps.reap' end
  if name == 'supply' then return require 'coupon.steps.supply' end
  if name == 'withdraw' then return require 'coupon.steps.withdraw' end
  if name == 'remove' then return require 'coupon.steps.remove' end
  if name == 'trim' then return require 'coupon.steps.trim' end
  if name == 'reserve' then return require 'coupon.steps.reserve' end
  if name == 'confirm' then return require 'coupon.steps.confirm' end
  if name == 'extend' then return require 'coupon.steps.extend' end
  if name == 'release' then return require 'coupon.steps.release' end
  if name == 'settle' then return require 'coupon.steps.settle' end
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
  if name == 'issue' then
    return name, {
      phase = ARGV[at + 1],
      names = ARGV[at + 2],
      wait = ARGV[at + 3] + 0,
      publicOnly = ARGV[at + 4] == '1',
      user = ARGV[at + 5],
      receipt = ARGV[at + 6],
      codes = ARGV[at + 7],
    }, at + 8
  end
  if name == '*' and ARGV[at + 1] == 'issue' then
    local size, found, after = require('core.batch.columns').read(at)
    local columns = {
      phase = found[1],
      names = found[2],
      wait = found[3],
      publicOnly = found[4],
      user = found[5],
      receipt = found[6],
      codes = found[7],
    }
    local function member(i)
      return {
        phase = ARGV[columns.phase.start + columns.phase.stride * i],
        names = ARGV[columns.names.start + columns.names.stride * i],
        wait = ARGV[columns.wait.start + columns.wait.stride * i] + 0,
        publicOnly = ARGV[columns.publicOnly.start + columns.publicOnly.stride * i] == '1',
        user = ARGV[columns.user.start + columns.user.stride * i],
        receipt = ARGV[columns.receipt.start + columns.receipt.stride * i],
        codes = ARGV[columns.codes.start + columns.codes.stride * i],
      }
    end
    return 'issue', { size = size, columns = columns, member = member }, after
  end
  if name == 'prepare' then
    return name, {
      phase = ARGV[at + 1],
      names = ARGV[at + 2],
      wait = ARGV[at + 3] + 0,
      publicOnly = ARGV[at + 4] == '1',
      user = ARGV[at + 5],
      receipt = ARGV[at + 6],
      codes = ARGV[at + 7],
      secret = ARGV[at + 8],
      ttl = ARGV[at + 9] + 0,
      number = ARGV[at + 10],
    }, at + 11
  end
  if name == 'conclude' then
    return name, {
      secret = ARGV[at + 1],
      verdict = ARGV[at + 2],
    }, at + 3
  end
  if name == 'redeem' then
    return name, {
      undo = ARGV[at + 1] == '1',
      keys = split(ARGV[at + 2], '\030'),
      order = ARGV[at + 3],
      user = ARGV[at + 4],
      receipt = ARGV[at + 5],
      author = ARGV[at + 6],
    }, at + 7
  end
  if name == 'revoke' then
    return name, {
      keys = split(ARGV[at + 1], '\030'),
      restock = ARGV[at + 2] == '1',
      restoreLimit = ARGV[at + 3] == '1',
      receipt = ARGV[at + 4],
      author = ARGV[at + 5],
    }, at + 6
  end
  if name == 'lock' then
    return name, {
      phase = ARGV[at + 1],
      name = ARGV[at + 2],
      secret = ARGV[at + 3],
      ttl = ARGV[at + 4] + 0,
      wait = ARGV[at + 5] + 0,
      owner = ARGV[at + 6],
      receipt = ARGV[at + 7],
      number = ARGV[at + 8],
    }, at + 9
  end
  if name == 'renew' then
    return name, {
      secret = ARGV[at + 1],
    }, at + 2
  end
  if name == 'unlock' then
    return name, {
      secret = ARGV[at + 1],
    }, at + 2
  end
  if name == 'create' then
    return name, {
      name = ARGV[at + 1],
      digests = split(ARGV[at + 2], '\030'),
      pool = ARGV[at + 3] == '1',
      stock = ARGV[at + 4] + 0,
      author = ARGV[at + 5],
      displayName = string.match(ARGV[at + 6], '^=(.*)'),
      metadata = string.match(ARGV[at + 7], '^=(.*)'),
      paused = ({ ['0'] = false, ['1'] = true })[ARGV[at + 8]],
      limit = tonumber(ARGV[at + 9]),
      opensAt = tonumber(ARGV[at + 10]),
      closesAt = tonumber(ARGV[at + 11]),
      expiresAt = tonumber(ARGV[at + 12]),
      validFor = tonumber(ARGV[at + 13]),
      reserveFor = tonumber(ARGV[at + 14]),
      carryOver = ({ ['0'] = false, ['1'] = true })[ARGV[at + 15]],
      public = ({ ['0'] = false, ['1'] = true })[ARGV[at + 16]],
      ownerVisible = ({ ['0'] = false, ['1'] = true })[ARGV[at + 17]],
      waveLimit = tonumber(ARGV[at + 18]),
      waves = split(ARGV[at + 19], '\030'),
      daily = ARGV[at + 20] == '1',
      maxWaves = ARGV[at + 21] + 0,
      maxStock = ARGV[at + 22] + 0,
    }, at + 23
  end
  if name == 'update' then
    return name, {
      name = ARGV[at + 1],
      receipt = ARGV[at + 2],
      sortedReceipt = ARGV[at + 3],
      ifVersion = ARGV[at + 4],
      author = ARGV[at + 5],
      displayName = string.match(ARGV[at + 6], '^=(.*)'),
      metadata = string.match(ARGV[at + 7], '^=(.*)'),
      paused = ({ ['0'] = false, ['1'] = true })[ARGV[at + 8]],
      limit = tonumber(ARGV[at + 9]),
      opensAt = tonumber(ARGV[at + 10]),
      closesAt = tonumber(ARGV[at + 11]),
      expiresAt = tonumber(ARGV[at + 12]),
      validFor = tonumber(ARGV[at + 13]),
      reserveFor = tonumber(ARGV[at + 14]),
      carryOver = ({ ['0'] = false, ['1'] = true })[ARGV[at + 15]],
      public = ({ ['0'] = false, ['1'] = true })[ARGV[at + 16]],
      ownerVisible = ({ ['0'] = false, ['1'] = true })[ARGV[at + 17]],
      waveLimit = tonumber(ARGV[at + 18]),
      waves = split(ARGV[at + 19], '\030'),
      daily = ARGV[at + 20] == '1',
      maxWaves = ARGV[at + 21] + 0,
      maxStock = ARGV[at + 22] + 0,
    }, at + 23
  end
  if name == 'topup' then
    return name, {
      name = ARGV[at + 1],
      add = ARGV[at + 2] + 0,
      maxStock = ARGV[at + 3] + 0,
      receipt = ARGV[at + 4],
      ifVersion = ARGV[at + 5],
      author = ARGV[at + 6],
    }, at + 7
  end
  if name == 'delete' then
    return name, {
      name = ARGV[at + 1],
      receipt = ARGV[at + 2],
      ifVersion = ARGV[at + 3],
      author = ARGV[at + 4],
    }, at + 5
  end
  if name == 'reap' then
    return name, {
      limit = ARGV[at + 1] + 0,
    }, at + 2
  end
  if name == 'supply' then
    return name, {
      name = ARGV[at + 1],
      gen = ARGV[at + 2],
      entries = split(ARGV[at + 3], '\030'),
      dryRun = ARGV[at + 4] == '1',
      author = ARGV[at + 5],
      job = ARGV[at + 6],
    }, at + 7
  end
  if name == 'withdraw' then
    return name, {
      name = ARGV[at + 1],
      gen = ARGV[at + 2],
      limit = ARGV[at + 3] + 0,
      author = ARGV[at + 4],
      job = ARGV[at + 5],
      receipt = ARGV[at + 6],
    }, at + 7
  end
  if name == 'remove' then
    return name, {
      name = ARGV[at + 1],
      keys = split(ARGV[at + 2], '\030'),
      receipt = ARGV[at + 3],
      author = ARGV[at + 4],
    }, at + 5
  end
  if name == 'trim' then
    return name, {
      through = ARGV[at + 1] + 0,
      limit = ARGV[at + 2] + 0,
    }, at + 3
  end
  if name == 'reserve' then
    return name, {
      phase = ARGV[at + 1],
      names = ARGV[at + 2],
      wait = ARGV[at + 3] + 0,
      publicOnly = ARGV[at + 4] == '1',
      user = ARGV[at + 5],
      receipt = ARGV[at + 6],
      id = ARGV[at + 7],
      ttl = ARGV[at + 8] + 0,
      waitlist = ARGV[at + 9] == '1',
    }, at + 10
  end
  if name == 'confirm' then
    return name, {
      phase = ARGV[at + 1],
      id = ARGV[at + 2],
      wait = ARGV[at + 3] + 0,
      codes = ARGV[at + 4],
    }, at + 5
  end
  if name == 'extend' then
    return name, {
      id = ARGV[at + 1],
      ttl = ARGV[at + 2] + 0,
    }, at + 3
  end
  if name == 'release' then
    return name, {
      id = ARGV[at + 1],
      shopper = ARGV[at + 2],
      author = ARGV[at + 3],
    }, at + 4
  end
  if name == 'settle' then
    return name, {
      name = ARGV[at + 1],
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
