-- sequence: reads the settings, and the counts by queue and state.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  1 to ask for lapsed claims to be returned first
-- Replies    ok, then the sequence, then each queue: name, waiting claims and counts | queued | not_found

define('sequence', 1, function(patient)
  if not sequence() then return NO_SEQUENCE end
  if overdue(patient) then return 'queued' end
  local parts = queueNames()
  for i, name in ipairs(parts) do
    parts[i] = name .. FIELD .. (standing() > 0 and lineOf(name .. LIST).length or 0) .. FIELD .. (get(main, 'q' .. name) or '')
  end
  return OK .. get(main, 'meta') .. PART .. concat(parts, PART)
end)
