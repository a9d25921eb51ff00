-- probe: makes a write that is synced and replicated like any other, and leaves nothing behind.
--
-- Keys       any key under the prefix that nothing else uses
-- Arguments  none
-- Replies    1

-- Redis refuses a script for memory only at its first write. A full Redis passes,
-- as leases must still be renewed and released on it.
redis.call('PEXPIRE', KEYS[1], 0)
redis.call('SET', KEYS[1], '', 'PX', 1000)
return redis.call('PEXPIRE', KEYS[1], 0)
