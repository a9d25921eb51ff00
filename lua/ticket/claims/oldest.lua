-- Finds a queue's lowest-numbered waiting ticket. It is the lower of two: the first in
-- Redis's index that the batch has not taken, and the first of those that arrived in the batch.

local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local tickets = require 'ticket.store.tickets'

-- How many numbers are read at once, unless the queue's 'demand' says how many claims the batch has.
local PAGE = 4

local function findWaiting(number)
  local ticket = tickets.findIntact(number)
  return ticket and ticket.state == 'w' and ticket
end

local function readPage(queue)
  local after = queue.page and queue.page[#queue.page] or '0'
  local page = index.numbersUnder(queue.stem .. 'w', after, queue.demand or PAGE)
  for i = 1, #page do hash.want(hashes.states, page[i]) end
  queue.page = page
  queue.pageAt = 1
end

local function firstIndexed(queue)
  if not queue.page then readPage(queue) end
  while queue.page[1] do
    local number = queue.page[queue.pageAt]
    if number then
      local ticket = findWaiting(number)
      if ticket then return ticket end
      queue.pageAt = queue.pageAt + 1
    else
      readPage(queue)
    end
  end
  return nil
end

local function isHigher(a, b)
  return tonumber(a) > tonumber(b)
end

local function firstArrived(queue)
  local arrived = queue.arrived
  if not arrived then return nil end
  if queue.arrivedUnsorted then table.sort(arrived, isHigher) end
  queue.arrivedUnsorted = false
  while arrived[1] do
    local ticket = findWaiting(arrived[#arrived])
    if ticket then return ticket end
    table.remove(arrived)
  end
  return nil
end

-- Returns the ticket, or nil.
local function find(queue)
  if queue.w <= 0 then return nil end
  local indexed, arrived = firstIndexed(queue), firstArrived(queue)
  if indexed and arrived and isHigher(indexed.number, arrived.number) then return arrived end
  return indexed or arrived
end

return { find = find }
