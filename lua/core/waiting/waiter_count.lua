-- How many places are taken in all of a scope's lines: the main hash's field 'standing'.
-- While it is zero, as it usually is, no step needs to read a line.

local commit = require 'core.store.commit'
local hash = require 'core.store.hash'
local main = require('core.store.scope').main

local count, changed = nil, false

hash.want(main, 'standing')

local function get()
  count = count or tonumber(hash.get(main, 'standing') or 0)
  return count
end

local function save()
  if count > 0 then
    hash.put(main, 'standing', require('core.store.digits').format(count))
  else
    hash.drop(main, 'standing')
  end
end

local function add(change)
  count = get() + change
  if not changed then commit.register({ stage = commit.ENCODE, save = save }) end
  changed = true
end

return { get = get, add = add }
