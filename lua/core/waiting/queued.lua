-- Has a caller wait, and tells it so. For this a queue of core/waiting/phases.lua has:
--   enqueue    takes the call, its deadline, what 'take' found, and whether it has just arrived. Gives the caller a
--              place, or keeps the one that it has, and returns the fields of the queued view. It may leave out
--              'mark', 'key' and 'mustPoll'.
--   isDurable  optional: its waiters are served without their callers, and so end exactly when their waits do
--   isWaiting  optional: takes another caller's secret. It is for a queue in which callers with one idempotency key
--              each have a place, under the call's 'secret'.
--   wake       goes with isWaiting: takes another caller's secret, and wakes that caller if it has a place

local context = require 'core.store.context'
local presence = require 'core.waiting.presence'
local queued_view = require 'core.gen.queued_view'
local text = require 'core.store.text'

-- Returns the expiring field that has the secret of the one waiter with a call's idempotency key that does not poll.
local function firstWaiterField(call)
  return 'q' .. require('core.idempotency.receipts').digests(call.receipt)
end

-- Reports whether an earlier waiter has the same idempotency key. The caller's turn then comes with that one's,
-- which wakes only that one, so it has to poll.
local function isDuplicate(queue, call, deadline)
  if call.receipt == '' or not queue.isWaiting then return false end
  local expiring = require 'core.store.expiring'
  local field = firstWaiterField(call)
  local earlier = expiring.get(field)
  if earlier and earlier ~= call.secret and queue.isWaiting(earlier) then return true end
  expiring.put(field, call.secret, deadline)
  return false
end

-- Is for a call whose wait is over. If it had lost its place for a time, a retry that came then does not poll,
-- and may stand behind it.
local function wakeDuplicate(queue, call)
  local other = require('core.store.expiring').get(firstWaiterField(call))
  if other and other ~= call.secret then queue.wake(other) end
end

-- Returns the reply 'queued'.
local function keepPlace(queue, call, found, isArrival)
  presence.ensure(call.number == '' and not queue.isDurable)
  local deadline = context.now + call.wait + (queue.isDurable and 0 or context.LEEWAY)
  local place = queue.enqueue(call, deadline, found, isArrival)
  local mustPoll = place.mustPoll or isDuplicate(queue, call, deadline)
  return queued_view.encode(
    text.digits(place.position), place.number, place.mark or '', place.key or '',
    text.digits(place.dueIn), text.flag(mustPoll))
end

return { keepPlace = keepPlace, wakeDuplicate = wakeDuplicate }
