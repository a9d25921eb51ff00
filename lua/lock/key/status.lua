-- A key's status. It shows no secret, and is only for reads.

local context = require 'core.store.context'
local entries = require 'lock.key.entries'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local status_view = require 'lock.gen.status_view'
local text = require 'core.store.text'

leases.skipKeys()

local function findLive(secret)
  local lease = leases.find(secret)
  return lease and leases.timeLeft(lease) > 0 and lease
end

-- Tokens and arrival numbers are times in microseconds.
local function millisSince(number)
  return text.digits(math.max(math.floor((context.micros - number) / 1000), 0))
end

-- Adds a lease to the holders. Leases that re-enter a key share its token, and show as the outermost.
local function addHolder(holders, lease, token, weight)
  local last, left = #holders.tokens, leases.timeLeft(lease)
  if holders.tokens[last] == token then
    holders.lefts[last] = text.digits(math.max(holders.lefts[last] + 0, left))
    if #lease.ancestors < holders.depth then
      holders.owners[last] = lease.owner
      holders.depth = #lease.ancestors
    end
    return
  end
  local at = last + 1
  holders.depth = #lease.ancestors
  holders.owners[at] = lease.owner
  holders.tokens[at] = token
  holders.weights[at] = text.digits(weight)
  holders.lefts[at] = text.digits(left)
  holders.millis[at] = millisSince(token)
  holders.marks[at] = '-' .. string.gsub(lease.marks, '[^dr]', '')
end

local function holdersOf(lock, shares)
  local holders = { owners = {}, tokens = {}, weights = {}, lefts = {}, millis = {}, marks = {} }
  for _, secret in ipairs(lock.holders) do
    local lease = findLive(secret)
    if lease then addHolder(holders, lease, lock.token, 0) end
  end
  for _, share in ipairs(shares) do
    local lease = findLive(share.secret)
    if lease then addHolder(holders, lease, share.token, share.weight) end
  end
  return holders
end

local function waitersOf(lock, shown)
  local waiters = { count = lock.waiting, owners = {}, millis = {}, weights = {}, limits = {} }
  for _, entry in ipairs(lock.waiting > 0 and entries.read(lock.key, shown) or {}) do
    local number, secret = entries.decode(entry)
    local lease = findLive(secret)
    if lease then
      local at = #waiters.owners + 1
      local weight, limit = leases.demand(lease, #lease.tokens + 1)
      waiters.owners[at] = lease.owner
      waiters.millis[at] = millisSince(number)
      waiters.weights[at] = text.digits(weight)
      waiters.limits[at] = text.digits(limit)
    else
      waiters.count = waiters.count - 1
    end
  end
  return waiters
end

local function limitOf(lease, lock)
  local i = lock.sharing.higherLimits[1] and leases.indexOf(lease, lock.key)
  if not i then return lock.sharing.capacity end
  return (select(2, leases.demand(lease, i)))
end

-- Returns the weight of the live ones among some shares, the lowest of their limits, and whether any has lapsed.
local function countLive(lock, shares)
  local used, lowest, anyLapsed, lastToken = 0, nil, false, nil
  for _, share in ipairs(shares) do
    local lease = findLive(share.secret)
    if not lease then
      anyLapsed = true
    elseif share.token ~= lastToken then
      lastToken = share.token
      used = used + share.weight
      lowest = math.min(lowest or math.huge, limitOf(lease, lock))
    end
  end
  return used, lowest or 0, anyLapsed
end

-- Returns a key's weight in use and its limit. A lock's record counts a share until a write ends it, so it is
-- taken at its word only if the shares are too many to count. The third result then says if it may be wrong.
local function useOf(lock, shares, shown)
  local used, limit, anyLapsed = countLive(lock, shares)
  if #shares < shown + 0 then return used, limit, false end
  return lock.sharing.used, lock.sharing.capacity, anyLapsed or require('lock.lease.lapsed').members('1')[1] ~= nil
end

-- Returns a key's status view, with up to so many of its holders and waiters, and whether the key is in use.
local function describe(key, holdersShown, waitersShown)
  local lock = locks.of(key)
  locks.requireIntact(lock)
  local shares = locks.isShared(lock) and require('lock.key.shares').list(lock.key, holdersShown) or {}
  local holders, waiters = holdersOf(lock, shares), waitersOf(lock, waitersShown)
  local used, limit, unsettled = useOf(lock, shares, holdersShown)
  local view = status_view.encode(
    key, holders.tokens[1] or '0', tonumber(holders.lefts[1] or 0), holders.owners[1] or '',
    waiters.count, waiters.owners, waiters.millis, waiters.weights, waiters.limits,
    used, lock.sharing and lock.sharing.capacity or 0, limit,
    holders.owners, holders.tokens, holders.weights, holders.lefts, holders.millis, holders.marks, unsettled)
  return view, holders.tokens[1] ~= nil or waiters.count > 0 or unsettled
end

return { describe = describe }
