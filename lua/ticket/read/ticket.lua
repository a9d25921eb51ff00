-- ticket: reads one ticket.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  1 to ask for lapsed claims to be returned first; the id's prefix and number
-- Replies    ok, then the ticket | queued | not_found | invalid

define('ticket', 3, function(patient, prefix, number)
  local t, refusal = ticketNamed(prefix, number)
  return refusal or t.state == 'c' and overdue(patient) and 'queued' or OK .. ticketView(t)
end)
