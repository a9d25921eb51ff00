-- finish: completes, fails, releases or cancels a ticket.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  the verb; the id's prefix and number; the claim's secret; result or ''; receipt
-- Replies    ok or replayed, then the ticket
--            | not_found | invalid | key_reused | lease_lost | conflict (cancelling a finished ticket)

-- Returns a refusal, or makes the change unless it has just been made.
local function conclude(t, verb, claim, result)
  if verb == 'cancel' then
    if t.state == 'x' then return end
    if t.state ~= 'w' and t.state ~= 'c' then return refuse('conflict', 'the ticket is already finished') end
    t.claim = ''
    move(t, 'x')
  elseif t.claim ~= claim or t.ended ~= '' then
    return (t.claim ~= claim or t.ended ~= verb) and refuse('lease_lost', 'the claim has ended')
  elseif verb == 'complete' then
    move(t, 'd')
  elseif verb == 'fail' then
    retry(t)
  else
    t.attempts = (t.attempts - 1) .. ''
    move(t, 'w')
  end
  t.ended = verb
  if result ~= '' or verb == 'complete' then t.result = result end
end

define('finish', 6, function(verb, prefix, number, claim, result, receipt)
  local t, refusal = ticketNamed(prefix, number)
  if not t then return refusal end
  local first, reused = recall(receipt)
  if first then return 'replayed' .. PART .. ticketView(t, first) end
  refusal = reused or conclude(t, verb, claim, result)
  if refusal then return refusal end
  local public = publicState(t)
  remember(receipt, public)
  return OK .. ticketView(t, public)
end)
