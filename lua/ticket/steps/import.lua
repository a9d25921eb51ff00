-- import: writes some rows of a ledger into numbers that allot has set aside.
--
-- Arguments  rows, as parts
-- Replies    ok, then the imported view | conflict (another import wrote one of the numbers)
--            | invalid (too many queues) | not_found | unavailable

local body_record = require 'ticket.gen.body_record'
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local imported_view = require 'ticket.gen.imported_view'
local insert = require('ticket.lifecycle.insert').insert
local purged = require 'ticket.store.purged'
local queues = require 'ticket.store.queues'
local reply = require 'core.store.reply'
local row_input = require 'ticket.gen.row_input'
local sequence = require 'ticket.store.sequence'
local state_record = require 'ticket.gen.state_record'
local text = require 'core.store.text'

local function orNow(time)
  return time == '0' and context.nowText or time
end

-- Returns a refusal, or adds the row's ticket.
local function add(counters, row)
  local queue = queues.named(row.queue)
  local refusal = queues.admit(queue)
  if refusal then return refusal end
  row.updatedAt = orNow(row.updatedAt)
  local body = body_record.new(row.digest, '', '', orNow(row.createdAt), row.parent, row.labels, row.payload)
  if row.group ~= '' or row.notBefore ~= '0' or row.failure ~= '' then
    require('ticket.lifecycle.enter').enter(queue, row.number, row, body)
  else
    local state = state_record.new(row.state, row.queue, row.attempts, '0', row.updatedAt, row.result)
    insert(queue, row.number, row, state, body)
  end
  counters.gaps = counters.gaps - 1
  counters.changed = true
  return nil
end

local function run(args)
  local counters, noSequence = sequence.find()
  if not counters then return noSequence end
  if guard.full then return reply.FULL end
  local rows = text.split(args.rows, PART)
  for i = 1, #rows do
    rows[i] = row_input.decode(rows[i])
    hash.want(hashes.bodies, rows[i].number)
  end

  local first = tonumber(counters.first)
  local added, unchanged, gone = 0, 0, 0
  for _, row in ipairs(rows) do
    local body, number = hash.get(hashes.bodies, row.number), tonumber(row.number)
    if body and body_record.decode(body).origin ~= row.digest or number < first or number >= counters.next then
      local why = ' was written by another import meanwhile; earlier rows of this file are imported'
      return reply.refuse('conflict', counters.prefix .. row.number .. why)
    elseif body then
      unchanged = unchanged + 1
    elseif purged.has(number) then
      gone = gone + 1
    else
      local refusal = add(counters, row)
      if refusal then return refusal end
      added = added + 1
    end
  end
  return reply.OK .. imported_view.encode(added, unchanged, gone)
end

return { run = run }
