-- Decides what a step that can wait does in each of its phases:
--   arrive   the first call
--   poll     any later one, after a wake-up or to renew a grant that came late
--   leave    stops waiting, and reports how the wait ended
--   abandon  gives back whatever can be, as the caller has gone. Nobody reads the reply.
--
-- A call has 'phase', 'receipt' and 'wait', the ms left to wait. Its program gives a queue, whose functions all
-- take the call first:
--   outcome     optional: returns the reply that was left for a caller that has been served in its absence, or nil
--   recall      returns what an earlier request with its idempotency key got, or nil; and then any refusal of the key
--   isOwnGrant  optional: takes that, and reports whether it went to this very caller and has not been ended since
--   withdraw    takes that, and gives up the caller's place and any turn that it has not collected
--   replay      takes that, and returns the reply that repeats it
--   leave       gives up its place, and returns the reply
--   abandon     gives up its place and its turn
--   take        takes whether it has just arrived. Returns the reply if its turn has come, if it is refused, or if it
--               will not wait. Otherwise it returns nil, and then anything that 'enqueue' needs.
--   enqueue     and wake: see core/waiting/queued.lua

-- Reports whether a call ends its wait, whatever it finds.
local function isEnding(call)
  return call.phase == 'leave' or call.phase == 'abandon'
end

-- Returns the reply to a call.
local function answer(queue, call)
  local phase = call.phase
  local isArrival = phase == 'arrive'
  -- This comes before the receipt, which the caller's own turn has spent.
  local outcome = not isArrival and queue.outcome and queue.outcome(call)
  if outcome then return outcome end

  local earlier, refusal = queue.recall(call)
  -- The caller that has spent the receipt asks again if the reply was lost, or slow. If its grant has been
  -- ended since, a retry must have had it, and the receipt stands.
  if earlier and phase == 'poll' and queue.isOwnGrant and queue.isOwnGrant(call, earlier) then earlier = nil end
  if earlier or refusal then
    queue.withdraw(call, earlier)
    return refusal or queue.replay(call, earlier)
  end

  if phase == 'leave' then return queue.leave(call) end
  if phase == 'abandon' then
    queue.abandon(call)
    return 'ok'
  end
  local reply, found = queue.take(call, isArrival)
  if not reply then return require('core.waiting.queued').keepPlace(queue, call, found, isArrival) end
  if not isArrival and queue.wake and call.receipt ~= '' then
    require('core.waiting.queued').wakeDuplicate(queue, call)
  end
  return reply
end

return { answer = answer, isEnding = isEnding }
