-- The sorted set 'index', ordered by its members. It has 'Q<queue>' for each queue, and for each
-- ticket its padded number after each of these stems:
--   's<state>'   'q<queue> FIELD <state>'   'p<parent> FIELD'   'l<label> FIELD'   'G<group> FIELD'
--   'g<group> FIELD', until it is done or cancelled   'T<padded time>', while it is delayed until then
--   'X', while it is cancelled and still has a claim
-- In the scope with the empty name, it has the names of all sequences instead.

local keys = require 'ticket.gen.keys'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

local set = sorted_set.new(keys.index)

local function stateStem(state)
  return 's' .. state
end

-- A state's letter completes it.
local function queueStem(name)
  return 'q' .. name .. FIELD
end

local function parentStem(parent)
  return 'p' .. parent .. FIELD
end

local function labelStem(label)
  return 'l' .. label .. FIELD
end

local function groupStem(group)
  return 'G' .. group .. FIELD
end

local function unfinishedStem(group)
  return 'g' .. group .. FIELD
end

local function delayEntry(ticket)
  return 'T' .. text.padded(ticket.notBefore) .. text.padded(ticket.number)
end

-- Adds or removes a ticket's two entries for a state. 'suffix' is its padded number.
-- Every move comes here twice, so this spells out the stem and goes straight to the scores.
local function setState(queue, state, suffix, isPresent)
  local scores, score = set.scores, isPresent and '0'
  scores['s' .. state .. suffix] = score
  scores[queue.stem .. state .. suffix] = score
end

-- Returns the entries by which a ticket is looked up. 'labels' is the text of a list.
local function lookUpEntries(number, parent, labels, group)
  local suffix, entries = text.padded(number), {}
  for i, label in ipairs(text.split(labels, LIST)) do entries[i] = labelStem(label) .. suffix end
  if parent ~= '' then entries[#entries + 1] = parentStem(parent) .. suffix end
  if group ~= '' then entries[#entries + 1] = groupStem(group) .. suffix end
  return entries
end

-- Returns, in order, the numbers under a stem in Redis that follow 'after'. A colon sorts just after the digits.
local function numbersUnder(stem, after, limit)
  local from = '(' .. stem .. text.padded(after)
  local numbers = redis.call('ZRANGEBYLEX', keys.index, from, '(' .. stem .. ':', 'LIMIT', '0', text.digits(limit))
  for i = 1, #numbers do numbers[i] = string.match(numbers[i], '^0*(%d+)', #stem + 1) end
  return numbers
end

return {
  CANCELLED_STEM = 'X',
  set = set,
  setState = setState,
  stateStem = stateStem,
  queueStem = queueStem,
  parentStem = parentStem,
  labelStem = labelStem,
  groupStem = groupStem,
  unfinishedStem = unfinishedStem,
  delayEntry = delayEntry,
  lookUpEntries = lookUpEntries,
  numbersUnder = numbersUnder,
}
