-- permissions: asks whether the user may run each command that firstcome uses. It writes nothing.
--
-- Keys       any key under the prefix
-- Arguments  a channel under the prefix
-- Replies    the names of the commands that are denied

local key, denied = KEYS[1], {}
for _, command in ipairs({
  { 'EVALSHA', 'x', 1, key }, { 'PING' }, { 'INFO' }, { 'TIME' }, { 'WAIT', 0, 0 },
  { 'PUBLISH', ARGV[1], 'x' }, { 'SUBSCRIBE', ARGV[1] },
  { 'GET', key }, { 'SET', key, 'x' }, { 'PEXPIRE', key, 1 }, { 'UNLINK', key },
  { 'HGET', key, 'x' }, { 'HMGET', key, 'x' }, { 'HSET', key, 'x', 'x' }, { 'HDEL', key, 'x' },
  { 'HGETALL', key }, { 'PERSIST', key }, { 'HLEN', key }, { 'HSCAN', key, 0 }, { 'HSETNX', key, 'x', 'x' },
  { 'EXISTS', key }, { 'PTTL', key }, { 'RENAME', key, key }, { 'ZMSCORE', key, 'x' },
  { 'ZADD', key, 0, 'x' }, { 'ZREM', key, 'x' }, { 'ZCARD', key }, { 'ZSCORE', key, 'x' },
  { 'ZLEXCOUNT', key, '-', '+' }, { 'ZRANGEBYLEX', key, '-', '+' }, { 'ZRANGEBYSCORE', key, 0, 0 },
  { 'ZREMRANGEBYLEX', key, '-', '+' },
  { 'XADD', key, '*', 'x', 'x' }, { 'XRANGE', key, '-', '+' }, { 'XTRIM', key, 'MINID', 0 },
  { 'XREAD', 'STREAMS', key, 0 },
}) do
  if not redis.acl_check_cmd(unpack(command)) then denied[#denied + 1] = command[1] end
end
return denied
