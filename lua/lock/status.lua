-- Returns a key's status view, with up to 'shown' of its waiters, and whether the key is in use.
-- It shows no secret, and is only for reads.

local context = require 'core.context'
local entries = require 'lock.entries'
local leases = require 'lock.leases'
local locks = require 'lock.locks'
local status_view = require 'lock.gen.status_view'
local text = require 'core.text'

leases.skipKeys()

local function findLive(secret)
  local lease = leases.find(secret)
  return lease and leases.timeLeft(lease) > 0 and lease
end

return function(key, shown)
  local lock, left, owner = locks.of(key), 0, ''
  locks.requireIntact(lock)
  for i = #lock.holders, 1, -1 do
    local holder = findLive(lock.holders[i])
    if holder then
      left = math.max(left, leases.timeLeft(holder))
      owner = holder.owner
    end
  end

  local waiting, owners, millis = lock.waiting, {}, {}
  for _, entry in ipairs(waiting > 0 and entries.read(key, shown) or {}) do
    local number, secret = entries.decode(entry)
    local waiter = findLive(secret)
    if waiter then
      owners[#owners + 1] = waiter.owner
      millis[#millis + 1] = text.digits(math.max(math.floor((context.micros - number) / 1000), 0))
    else
      waiting = waiting - 1
    end
  end
  local token = left > 0 and lock.token or '0'
  return status_view.encode(key, token, left, owner, waiting, owners, millis), left > 0 or waiting > 0
end
