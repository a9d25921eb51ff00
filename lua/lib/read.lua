-- Closes every reading program: runs one step and stores nothing.
-- Replies with that step's reply, or with the error FORMAT.

local refusal = laterFormat()
if refusal then return refusal end

if ARGV[1] == 'settled' then
  -- WAIT only covers this connection's writes, so make one that changes nothing.
  call('PEXPIRE', KEYS[1], 60000)
  call('SET', KEYS[1], call('GET', KEYS[1]) or '0', 'PX', 60000)
end
return steps[ARGV[4]](unpack(ARGV, 5))
