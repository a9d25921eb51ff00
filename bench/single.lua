-- The baseline: one request a call, with the same bookkeeping as firstcome's issue step.
--
-- Keys       campaign, receipts, users, coupons, ranks, events
-- Arguments  user, idempotency key, a fresh code
-- Replies    { 'ok' or 'replayed', code, record } | { refusal }

local user, receipt, code = ARGV[1], ARGV[1] .. ':' .. ARGV[2], ARGV[3]
local earlier = redis.call('HGET', KEYS[2], receipt)
if earlier then return { 'replayed', earlier, redis.call('HGET', KEYS[4], earlier) } end

local c = redis.call('HMGET', KEYS[1], 'stock', 'issued', 'limit', 'opens', 'closes', 'paused')
if not c[1] then return { 'not_found' } end
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
if c[6] == '1' or now < tonumber(c[4]) or c[5] ~= '0' and now >= tonumber(c[5]) then return { 'closed' } end
local used = tonumber(redis.call('HGET', KEYS[3], user) or 0)
if used >= tonumber(c[3]) then return { 'limit_reached' } end
if tonumber(c[2]) >= tonumber(c[1]) then return { 'sold_out' } end

local record = (c[2] + 1) .. ':' .. now .. ':' .. user
if redis.call('HSETNX', KEYS[4], code, record) == 0 then return { 'collision' } end
redis.call('HINCRBY', KEYS[1], 'issued', 1)
redis.call('HSET', KEYS[3], user, used + 1)
redis.call('HSET', KEYS[2], receipt, code)
redis.call('RPUSH', KEYS[5], code)
redis.call('XADD', KEYS[6], '*', 'code', code, 'record', record)
return { 'ok', code, record }
