-- import: writes some rows of a ledger into numbers that reserve has set aside.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  rows, as parts: number, state, queue, attempts, updated, result, digest, created,
--            parent, labels, payload
-- Replies    ok, then how many were added, already there, and purged since
--            | conflict (the turn lapsed and another import wrote one) | invalid (too many queues)
--            | not_found | unavailable

define('import', 1, function(text)
  local s = sequence()
  if not s then return NO_SEQUENCE end
  if full then return FULL end
  local rows, added, same, gone = split(text, PART), 0, 0, 0
  for i = 1, #rows do
    rows[i] = split(rows[i], FIELD)
    want(bodies, rows[i][1])
  end
  for _, row in ipairs(rows) do
    local number, state, queue, attempts, updated, result, digest, created, parent, labels, payload = unpack(row)
    local body, value = get(bodies, number), tonumber(number)
    if body and sub(body, 1, #digest) ~= digest or value < s.first or value >= s.next then
      return refuse('conflict', s.prefix .. number .. ' was written by another import meanwhile; earlier rows of this file are imported')
    elseif body then
      same = same + 1
    elseif purged(value) then
      gone = gone + 1
    else
      local refusal = admitQueue(s, queue)
      if refusal then return refusal end
      body = concat({ digest, '', '', created == '0' and nowText or created, parent, labels, payload }, FIELD)
      insert(number, state, queue, attempts, updated == '0' and nowText or updated, result, body, parent, labels)
      added, s.gaps, s.changed = added + 1, s.gaps - 1, true
    end
  end
  return OK .. added .. FIELD .. same .. FIELD .. gone
end)
