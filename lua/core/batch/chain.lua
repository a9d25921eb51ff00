-- Keeps the order of batches that are on their way together, perhaps on different connections.
--
-- A chained batch names the one that it follows, and runs only directly after that one has run whole.
-- Its record then says 'whole' or 'short' in place of the reply. The reply goes to the chain's
-- stream, which is the last key, as the next batch will replace the record before the reply is known
-- to have arrived. The stream has two entries for a batch:
--   <number>-0  its reply
--   <number>-1  nothing. The next batch's connection waits for this entry with XREAD.

local stream = KEYS[#KEYS]
local follows, oldest = string.match(ARGV[4], '^(%d+) (%d+)$')

local chain = {}

-- Takes the record as the batch found it. Returns 'now', 'never' or 'later'.
function chain.turn(previous)
  if follows == '0' or previous == follows .. STEP .. 'whole' then return 'now' end
  return previous == follows .. STEP .. 'short' and 'never' or 'later'
end

-- Returns the reply that this batch has given before, or nil.
function chain.earlierReply()
  local id = ARGV[1] .. '-0'
  local entry = redis.call('XRANGE', stream, id, id)[1]
  return entry and entry[2][2]
end

-- Stores a reply, and drops those that the process has read. Returns what the record should say.
function chain.keep(result, whole, life)
  redis.call('XADD', stream, 'MINID', oldest, ARGV[1] .. '-0', 'reply', result)
  redis.call('XADD', stream, ARGV[1] .. '-1', 'ran', '')
  redis.call('PEXPIRE', stream, life)
  return whole and 'whole' or 'short'
end

return chain
