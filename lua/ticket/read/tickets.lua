-- tickets: lists tickets in number order. One filter picks the index and the others thin the page.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  1 to ask for lapsed claims to be returned first; the number to start after;
--            the most to look at; then state, queue, parent and label, each or ''
-- Replies    ok, then the next cursor or '', then the tickets | queued | not_found

local function candidates(after, limit, state, queue, parent, label)
  if parent ~= '' then return numbersUnder('p' .. parent .. FIELD, after, limit, {}) end
  if label ~= '' then return numbersUnder('l' .. label .. FIELD, after, limit, {}) end
  local stem, numbers = queue == '' and 's' or queueOf(queue).stem, {}
  if state ~= '' then return numbersUnder(stem .. state, after, limit, numbers) end
  for _, each in ipairs(COUNTS) do numbersUnder(stem .. each, after, limit, numbers) end
  for i = 1, #numbers do numbers[i] = tonumber(numbers[i]) end
  table.sort(numbers)
  for i = 1, math.min(#numbers, limit) do numbers[i] = numbers[i] .. '' end
  return numbers
end

define('tickets', 7, function(patient, after, limit, state, queue, parent, label)
  if not sequence() then return NO_SEQUENCE end
  if overdue(patient) then return 'queued' end
  local numbers = candidates(after, limit + 1, state, queue, parent, label)
  local parts, bytes = { '' }, 0
  for i, number in ipairs(numbers) do
    if i > tonumber(limit) or bytes > STEP_BYTES then
      parts[1] = numbers[i - 1]
      break
    end
    local t = ticketOf(number)
    bytes = bytes + (t and #t.result or 0)
    if t and (state == '' or t.state == state) and (queue == '' or t.queue == queue) then
      local view = ticketView(t)
      bytes = bytes + #view
      if parent == '' or label == '' or find(LIST .. decode(get(bodies, number), BODY).labels .. LIST, LIST .. label .. LIST, 1, true) then
        parts[#parts + 1] = view
      end
    end
  end
  return OK .. concat(parts, PART)
end)
