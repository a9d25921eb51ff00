-- purge: removes old finished tickets from one stretch of a state. The counter stays.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  the state; the number to start after; the most to look at; the time before which they finished
-- Replies    ok, then how many were removed and the last number looked at, or 0 at the end | not_found

local function remove(s, t)
  local body = decode(get(bodies, t.number) or '', BODY)
  index(t, -1)
  for _, entry in ipairs(lookUpEntries(body, t.suffix)) do entries[entry] = false end
  if body.key ~= '' then drop(receipts, body.key) end
  if body.fingerprint ~= '' then drop(receipts, 'f' .. body.fingerprint) end
  drop(bodies, t.number)
  drop(states, t.number)
  tickets[t.number] = nil
  purged(tonumber(t.number), true)
  s.purged, s.changed = s.purged + 1, true
end

define('purge', 4, function(state, after, limit, before)
  local s = sequence()
  if not s then return NO_SEQUENCE end
  local numbers, removed, bytes, last = numbersUnder('s' .. state, after, limit, {}), 0, 0, 0
  for _, number in ipairs(numbers) do
    local t = ticketOf(number)
    if t and t.state == state and tonumber(t.updated) < tonumber(before) then
      removed, bytes = removed + 1, bytes + #(get(bodies, number) or '')
      remove(s, t)
    end
    last, bytes = number, bytes + (t and #t.result or 0)
    if bytes > STEP_BYTES then break end
  end
  return OK .. removed .. FIELD .. last
end)
