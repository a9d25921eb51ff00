-- Reports whether a waiter may be given its whole ttl along with its keys, which saves it a round trip.
--
-- Otherwise it lasts only as long as its process is known to, until it collects the keys, in case it
-- has just died. A process that dies loses its subscription, but one whose host falls silent keeps it
-- for a while, and then counts as a dead holder. MAX_TTL bounds what that can cost.

local context = require 'core.store.context'

local MAX_TTL = 10000

local subscribers = {}

local function mayHand(channel, ttl)
  -- A ttl shorter than a heartbeat could run out before the message is read.
  if ttl < context.HEARTBEAT or ttl > MAX_TTL then return false end
  -- This counts only this node's subscribers, and an ACL user may be denied it.
  subscribers[channel] = subscribers[channel] or redis.pcall('PUBSUB', 'NUMSUB', channel)[2] or 0
  return subscribers[channel] > 0
end

return { mayHand = mayHand }
