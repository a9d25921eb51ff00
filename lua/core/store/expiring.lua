-- Fields that end by themselves, such as waiters and receipts. They are in the hash
-- 'temporary', and the sorted set 'sweep' has the time from which each may be swept away.

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'
local hash = require 'core.store.hash'
local keys = require 'core.gen.keys'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

-- Only batches sweep, so a scope that falls out of use is left to Redis. This is twice the longest life of a field.
local KEY_LIFE = '172800000'

local fields = hash.new(keys.temporary)
local sweepTimes = sorted_set.new(keys.sweep)
local anyPut = false

local function prolongKeys()
  if not anyPut then return end
  buffer.add({ 'PEXPIRE', keys.temporary, KEY_LIFE })
  buffer.add({ 'PEXPIRE', keys.sweep, KEY_LIFE })
end

commit.register({ stage = commit.FINISH, save = prolongKeys })

local function want(field)
  hash.want(fields, field)
end

local function get(field)
  return hash.get(fields, field)
end

-- Reads a list of fields. Returns the hash's cache, which later changes also show in.
local function fetch(list)
  hash.fetch(fields, list, 1, #list)
  return fields.cache
end

-- Returns a field's record, or nil. A damaged one counts as having expired, so that it holds up nobody else.
local function find(field, codec)
  local stored = hash.get(fields, field)
  if not stored then return nil end
  local intact, record = pcall(codec.decode, stored)
  return intact and record or nil
end

local function put(field, value, sweepAt)
  hash.put(fields, field, value)
  sorted_set.put(sweepTimes, field, text.digits(sweepAt))
  anyPut = true
end

local function drop(field)
  hash.drop(fields, field)
  sorted_set.remove(sweepTimes, field)
end

return { want = want, get = get, fetch = fetch, find = find, put = put, drop = drop, KEY_LIFE = KEY_LIFE }
