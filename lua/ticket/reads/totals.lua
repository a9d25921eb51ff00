-- totals: the audit's check of the counts against the sizes of the indexes. If they match, and
-- examine finds a ticket for every entry, nothing is missing or doubled.
--
-- Arguments  none
-- Replies    ok, then each problem | not_found

local NAMES = require 'ticket.store.state_names'
local index = require 'ticket.store.index'
local keys = require 'ticket.gen.keys'
local listQueues = require('ticket.store.listing').all
local queues = require 'ticket.store.queues'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'

-- 'beyond' is a character that sorts after whatever follows the stem.
local function countEntries(stem, beyond)
  return redis.call('ZLEXCOUNT', keys.index, '[' .. stem, '(' .. stem .. beyond)
end

local function run()
  local counters, noSequence = sequence.find()
  if not counters then return noSequence end
  local problems = {}
  local function expect(what, found, counted)
    if found ~= counted then
      problems[#problems + 1] = what .. ': ' .. found .. ', where ' .. counted .. ' are counted'
    end
  end

  local byState, all = {}, 0
  for _, queue in ipairs(listQueues()) do
    local inQueue = 0
    for state in string.gmatch(queues.STATES, '.') do
      byState[state] = (byState[state] or 0) + queue[state]
      inQueue = inQueue + queue[state]
    end
    expect('waiting tickets indexed in queue ' .. queue.name, countEntries(queue.stem .. 'w', ':'), queue.w)
    expect('tickets indexed in queue ' .. queue.name, countEntries(queue.stem, 'z'), inQueue)
    all = all + inQueue
  end
  for state in string.gmatch(queues.STATES, '.') do
    expect(NAMES[state] .. ' tickets indexed', countEntries(index.stateStem(state), ':'), byState[state] or 0)
  end
  local claims = (byState.c or 0) + countEntries(index.CANCELLED_STEM, ':')
  expect('claim deadlines', redis.call('ZCARD', keys.deadlines), claims)
  expect('delays', countEntries('T', ':'), byState.t or 0)
  expect('ticket states', redis.call('HLEN', keys.states), all)
  expect('ticket bodies', redis.call('HLEN', keys.bodies), all)
  local givenOut = counters.next - counters.first - counters.purged - counters.gaps
  expect('numbers given out, less those purged and the gaps of imports', givenOut, all)
  return reply.OK .. table.concat(problems, PART)
end

return { run = run }
