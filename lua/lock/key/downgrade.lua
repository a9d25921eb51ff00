-- Makes an exclusive key shared if the leases that still hold it all asked only to read. They keep their token,
-- and count as one reader.

local leases = require 'lock.lease.leases'
local shares = require 'lock.key.shares'

-- The re-entries of a lease that was lost, or had a greatest time, end with it. They let nobody in.
local function isEnding(lease)
  return leases.isOrphaned(lease) and not leases.isReleased(lease)
end

-- Returns a key's holders, each with the place of the key among its own; or nil if any is not a reader.
local function readersOf(lock)
  local readers = {}
  for n, secret in ipairs(lock.holders) do
    local lease = leases.find(secret)
    local i = lease and lease.terms and leases.indexOf(lease, lock.key)
    if not i or not leases.onlyReads(lease, i) then return nil end
    readers[n] = { lease = lease, index = i }
  end
  return readers
end

local function anyGoesOn(readers)
  for _, reader in ipairs(readers) do
    if not isEnding(reader.lease) then return true end
  end
  return false
end

local function shareIfAllRead(lock)
  local readers = readersOf(lock)
  if not readers or not anyGoesOn(readers) then return end
  local token = lock.token
  lock.holders = {}
  for n, reader in ipairs(readers) do
    leases.holdAs(reader.lease, reader.index, 1, 0)
    if n == 1 then
      shares.add(lock, token, reader.lease.secret, 1, 0)
    else
      shares.reenter(lock, token, reader.lease.secret, 1)
    end
  end
end

return { shareIfAllRead = shareIfAllRead }
