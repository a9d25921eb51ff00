-- totals, examine: the audit's checks of the counts, and of a stretch of one state's index.
-- If the counts match and every entry has its ticket, nothing is missing or doubled.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  totals: none. examine: the state; the number to start after; the most to look at
-- Replies    ok, then for examine how many it looked at and the last; then the problems | not_found

local NAMES = { w = 'waiting', c = 'claimed', d = 'done', f = 'failed', x = 'cancelled' }

define('totals', 0, function()
  local s = sequence()
  if not s then return NO_SEQUENCE end
  local problems, totals, all = {}, decode('', COUNTS), 0
  local function expect(what, found, wanted)
    if found ~= wanted then problems[#problems + 1] = what .. ': ' .. found .. ', where ' .. wanted .. ' are counted' end
  end
  local function indexed(stem) return call('ZLEXCOUNT', INDEX, '[' .. stem, '(' .. stem .. ':') end
  for _, name in ipairs(queueNames()) do
    local q, sum = queueOf(name), 0
    for _, state in ipairs(COUNTS) do totals[state], sum = totals[state] + q[state], sum + q[state] end
    expect('waiting tickets indexed in queue ' .. name, indexed(q.stem .. 'w'), q.w)
    expect('tickets indexed in queue ' .. name, call('ZLEXCOUNT', INDEX, '[' .. q.stem, '(' .. q.stem .. 'z'), sum)
    all = all + sum
  end
  for _, state in ipairs(COUNTS) do expect(NAMES[state] .. ' tickets indexed', indexed('s' .. state), totals[state]) end
  expect('claim deadlines', call('ZCARD', DEADLINES), totals.c)
  expect('ticket states', call('HLEN', states.key), all)
  expect('ticket bodies', call('HLEN', bodies.key), all)
  expect('numbers given out, less those purged and the gaps of imports', s.next - s.first - s.purged - s.gaps, all)
  return OK .. concat(problems, PART)
end)

local function flaw(s, number, state)
  local t, text = ticketOf(number), get(bodies, number)
  if not t or not text then return 'has no record' end
  if t.state ~= state then return 'is indexed as ' .. NAMES[state] .. ' but is not' end
  if tonumber(number) < s.first or tonumber(number) >= s.next then return 'is outside the numbers given out' end
  if state == 'c' and not call('ZSCORE', DEADLINES, number) then return 'has a claim that would never lapse' end
  local body = decode(text, BODY)
  local wanted = lookUpEntries(body, padded(number))
  wanted[#wanted + 1] = queueOf(t.queue).stem .. state .. padded(number)
  for _, entry in ipairs(wanted) do
    if not call('ZSCORE', INDEX, entry) then return 'is missing from an index' end
  end
  if body.key ~= '' and not get(receipts, body.key) then return 'has lost its receipt' end
  if body.fingerprint ~= '' and get(receipts, 'f' .. body.fingerprint) ~= number then return 'has lost its fingerprint' end
end

define('examine', 3, function(state, after, limit)
  local s = sequence()
  if not s then return NO_SEQUENCE end
  local parts, count, last, bytes = { '' }, 0, 0, 0
  for _, number in ipairs(numbersUnder('s' .. state, after, limit, {})) do
    local problem = flaw(s, number, state)
    parts[#parts + 1] = problem and s.prefix .. number .. ' ' .. problem
    count, last, bytes = count + 1, number, bytes + #(get(bodies, number) or '')
    if bytes > STEP_BYTES then break end
  end
  parts[1] = count .. FIELD .. last
  return OK .. concat(parts, PART)
end)
