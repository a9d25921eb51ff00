-- Records a new ticket in a queue that has been admitted. 'row' has its state, parent, labels and any group.

local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local padded = require('core.store.text').padded
local queues = require 'ticket.store.queues'
local sorted_set = require 'core.store.sorted_set'

-- These are used for every ticket of a crowd, where a local is measurably quicker than a field.
local put, putFresh, set = hash.put, sorted_set.putFresh, index.set
local bodies, states = hashes.bodies, hashes.states

local function insert(queue, number, row, stateText, bodyText)
  local state, suffix = row.state, padded(number)
  put(bodies, number, bodyText)
  put(states, number, stateText)
  putFresh(set, index.stateStem(state) .. suffix)
  putFresh(set, queue.stem .. state .. suffix)
  queue[state] = queue[state] + 1
  queue.changed = true
  if state == 'w' then queues.noteArrival(queue, number) end
  local group = row.group or ''
  if row.parent ~= '' or row.labels ~= '' or group ~= '' then
    for _, entry in ipairs(index.lookUpEntries(number, row.parent, row.labels, group)) do
      putFresh(set, entry)
    end
  end
end

return { insert = insert }
