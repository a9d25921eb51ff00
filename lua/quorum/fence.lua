-- fence: reads or raises one node's token counter, for a caller that holds the lock there.
-- A caller that records a token has a majority already, and also takes the lock here if it is free.
-- The reply is the node's vote, so it also tells how long the node has run: it could restart between two calls.
--
-- Keys       the lock; the namespace's counter
-- Arguments  the holder's value; a token to record, or 0 only to read; the lock's TTL in ms
-- Replies    a token above every one recorded before this call, or 0 if the lock was not the caller's; and then
--            up, the uptime in seconds, the run id | hidden, if INFO does not tell | double, for a test double

local function fence()
  local holder = redis.call('GET', KEYS[1])
  local record = tonumber(ARGV[2])
  local widens = not holder and record > 0
  if holder ~= ARGV[1] and not widens then return 0 end

  local last = tonumber(redis.call('GET', KEYS[2]) or 0)
  if record > last then redis.call('SET', KEYS[2], ARGV[2]) end
  if widens then
    -- This node proves nothing yet: another caller may have held the lock here a moment ago.
    redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
    return 0
  end
  local clock = redis.call('TIME')
  return math.max(last + 1, clock[1] * 1000000 + clock[2])
end

local function describeRun()
  local info = redis.pcall('INFO', 'server')
  if type(info) ~= 'string' then
    -- Only a test double has INFO but not that section.
    return type(redis.pcall('INFO')) == 'string' and 'double' or 'hidden'
  end
  local uptime = string.match(info, 'uptime_in_seconds:(%d+)')
  if not uptime then return 'hidden' end
  return 'up', uptime, string.match(info, 'run_id:(%x+)') or ''
end

return { string.format('%.0f', fence()), describeRun() }
