-- What a script call knows before it has read anything: the time, and who is calling.
--
-- ARGV[1]   the batch's number; for a read, 'read' or 'acknowledged'
-- ARGV[2]   the time in ms after which the batch must not run
-- ARGV[3]   the channel on which the calling process listens
-- ARGV[4]   empty; or, in a chain, the number of the batch that it follows or 0, a space, and
--           the lowest number whose reply the process may still ask for
-- ARGV[5]   the epoch that the process takes Redis to be in, or empty if Redis hides it: see core/store/history.lua
-- ARGV[6]   empty, or the batch's notes
-- ARGV[7..] the calls: each a step's name, and then its arguments

-- No other line of any program reads the clock, so a test moves time by replacing this one.
local time = redis.call('TIME')

local fraction = time[2] + 0
local millis = (fraction - fraction % 1000) / 1000
local seconds = time[1] + 0

return {
  now = seconds * 1000 + millis,
  nowText = string.format('%s%03d', time[1], millis),
  micros = seconds * 1000000 + fraction,
  channel = ARGV[3],
  FIRST_CALL = 7,
  -- The scope may have lost writes, so nothing that falls due is settled and no waiter is served.
  isFrozen = false,
  -- A process that sends no heartbeat for this many ms counts as dead.
  HEARTBEAT = 2500,
  -- If no process has sent one for this long, Redis may have been out of reach: see core/waiting/liveness.lua.
  SILENCE = 1250,
  -- How long a waiter's record outlasts its wait, so that its caller can leave. It covers an outage.
  LEEWAY = 40000,
}
