-- A shortcut for the commonest calls: acquiring or releasing one key, with no nesting and no receipt.
-- Loading the general steps would double what a lone call costs Redis.
--
-- It works on the records' text, and must leave exactly what the general steps would. A test
-- compares the two on random batches. Each step here returns its reply and then its commands. On
-- meeting anything unusual it returns nil, and the general steps carry on from that call.

local buffer = require 'core.store.buffer'
local context = require 'core.store.context'
local digits = require('core.store.digits').format
local flat = require 'lock.gen.flat'

-- The meta record's fields, once they have been read.
local format, lastToken
-- Calls on different keys share no record but that one, so in a long batch they share commands.
-- In a short one that costs more than it saves, and each call is committed before the next reads.
local LONG_BATCH_ARGUMENTS = 62
local merger = ARGV[LONG_BATCH_ARGUMENTS] and require 'core.store.merger'

-- Returns a key's lock record and a secret's lease record, each or false. Returns nil if
-- the key is not a single one, or the namespace is new or has another format.
local function read(key, secret)
  if key == '' or string.find(key, LIST, 1, true) then return nil end
  if merger then merger.touch(key) end
  if format then return unpack(redis.call('HMGET', flat.main, 'k' .. key, 'l' .. secret)) end
  local stored = redis.call('HMGET', flat.main, 'k' .. key, 'l' .. secret, 'meta')
  format, lastToken = string.match(stored[3] or '', flat.META_RECORD)
  -- This ends the shortcut, so no later call finds 'format' set.
  if format ~= flat.FORMAT then return nil end
  return stored[1], stored[2]
end

-- Returns the next token, and the meta record that has it.
local function nextToken()
  lastToken = math.max(lastToken + 1, context.micros)
  local token = digits(lastToken)
  return token, flat.metaRecord(format, token)
end

-- Returns the fields of a lease that is live, on just this key, not nested, and has these marks; or nil.
local function plainLease(stored, key, wantedMarks)
  local keys, token, ancestors, marks, channel, owner, number, ttl, deadline = string.match(stored, flat.LEASE_RECORD)
  if keys ~= key or ancestors ~= '' or marks ~= wantedMarks or deadline + 0 <= context.now then return nil end
  return token, channel, owner, number, ttl, deadline
end

-- Returns another caller's lease record, the liveness record, and the calling process's record; each or ''.
local function readOther(secret)
  local stored = redis.call('HMGET', flat.main, 'l' .. secret, 'Liveness', 'W' .. context.channel)
  return stored[1] or '', stored[2] or '', stored[3] or ''
end

-- Returns the deadline, stamp and hasNewWaiter of a process that has waiters and has been heard from lately, outside
-- any grace; or nil. core/waiting/presence.lua then has nothing to do, but to note the first new waiter.
local function steadyProcess(liveness, process)
  local _, awaited = string.match(liveness, flat.LIVENESS_RECORD)
  local _, deadline, stamp, _, active, hasNewWaiter = string.match(process, flat.PROCESS_RECORD)
  if awaited ~= '0' or active ~= '1' then return nil end
  if deadline - context.now < context.HEARTBEAT - context.SILENCE then return nil end
  return deadline, stamp, hasNewWaiter == '1'
end

local function acquire(full, phase, secret, key, ttl, wait, number, owner, parent, receipt)
  if full or phase ~= 'arrive' or number ~= '' or parent ~= '' or receipt ~= '' then return nil end
  local lock, lease = read(key, secret)
  if lease ~= false then return nil end

  if not lock then
    local token, meta = nextToken()
    local deadline = digits(context.now + ttl)
    lock = flat.lockRecord(token, '0', secret)
    lease = flat.leaseRecord(key, token, '', 'a', context.channel, owner, '', ttl, deadline)
    return 'ok' .. PART .. flat.leaseView(secret, ttl, token, key),
      { 'HSET', flat.main, 'meta', meta, 'k' .. key, lock, 'l' .. secret, lease },
      { 'ZADD', flat.deadlines, deadline, secret }
  end

  -- A key with several holders has a list of them, which is no secret and so has no lease.
  local token, waiting, holder = string.match(lock, flat.LOCK_RECORD)
  if wait == '0' or not holder then return nil end
  local holderLease, liveness, process = readOther(holder)
  local _, _, _, _, _, holderDeadline = plainLease(holderLease, key, 'a')
  local _, _, hasNewWaiter = steadyProcess(liveness, process)
  if not holderDeadline or not hasNewWaiter then return nil end
  local arrival, meta = nextToken()
  local position, deadline = digits(waiting + 1), digits(context.now + wait + context.LEEWAY)
  lock = flat.lockRecord(token, position, holder)
  lease = flat.leaseRecord(key, '', '', 'aw', context.channel, owner, arrival, ttl, deadline)
  return flat.queuedView(position, arrival, arrival, '', digits(holderDeadline - context.now + 1), '0'),
    { 'HSET', flat.main, 'meta', meta, 'k' .. key, lock, 'l' .. secret, lease },
    { 'ZADD', flat.deadlines, deadline, secret },
    { 'ZADD', flat.queue, '0', require('lock.key.entries').encode(key, arrival, secret) }
end

local function release(_, secret, key)
  local lock, lease = read(key, secret)
  if not lock or not lease then return nil end
  local token, waiting, holder = string.match(lock, flat.LOCK_RECORD)
  if holder ~= secret or plainLease(lease, key, 'a') ~= token then return nil end
  local forgetDeadline = { 'ZREM', flat.deadlines, secret }
  if waiting == '0' then return 'ok', { 'HDEL', flat.main, 'l' .. secret, 'k' .. key }, forgetDeadline end

  local entries = require 'lock.key.entries'
  local entry = entries.read(key, '1')[1]
  if not entry then return nil end
  local _, heir = entries.decode(entry)
  local heirLease, liveness, process = readOther(heir)
  local heirToken, channel, owner, number, ttl, deadline = plainLease(heirLease, key, 'aw')
  if heirToken ~= '' then return nil end
  if channel ~= context.channel then process = redis.call('HGET', flat.main, 'W' .. channel) or '' end
  local processDeadline, stamp = steadyProcess(liveness, process)
  if not stamp then return nil end
  local newToken, meta = nextToken()
  local message, marks, lookAt = heir, 'aw', digits(math.min(deadline + 0, processDeadline + 0))
  if require('lock.granting.may_hand').mayHand(channel, ttl + 0) then
    message = heir .. FIELD .. flat.grantedView(newToken, stamp)
    deadline = digits(context.now + ttl)
    marks = 'a'
    lookAt = deadline
  end
  lock = flat.lockRecord(newToken, digits(waiting - 1), heir)
  lease = flat.leaseRecord(key, newToken, '', marks, channel, owner, number, ttl, deadline)
  return 'ok',
    { 'HSET', flat.main, 'meta', meta, 'k' .. key, lock, 'l' .. heir, lease },
    { 'HDEL', flat.main, 'l' .. secret },
    { 'ZREM', flat.queue, entry },
    forgetDeadline,
    { 'ZADD', flat.deadlines, lookAt, heir },
    { 'ZADD', flat.wakes, '0', channel .. FIELD .. require('core.store.text').padded(stamp) .. heir },
    { 'PUBLISH', channel, message }
end

-- Takes what pcall returned for a step. Returns the reply, having queued the commands; or nil.
local function accept(ran, reply, ...)
  if not ran then return nil end
  local add = (merger or buffer).add
  for i = 1, select('#', ...) do add((select(i, ...))) end
  return reply
end

-- Answers the batch's first calls, and commits them. Returns their replies, and where in ARGV the rest start.
local function run(full)
  local replies, at = {}, context.FIRST_CALL
  while ARGV[at] == 'acquire' or ARGV[at] == 'release' do
    local step, following = release, at + flat.RELEASE_LENGTH
    if ARGV[at] == 'acquire' then step, following = acquire, at + flat.ACQUIRE_LENGTH end
    local reply = accept(pcall(step, full, unpack(ARGV, at + 1, following - 1)))
    if not reply then break end
    replies[#replies + 1] = reply
    at = following
    if not merger then buffer.send() end
  end
  if merger then buffer.send() end
  return replies, at
end

return { run = run }
