-- A shortcut for the commonest batch: one acquire or release of one key, not nested.
-- Setting up the general program costs several times this work. It writes the
-- records of state.lua exactly as handoff.lua would, and returns nil, having
-- written nothing, on meeting anything unusual.

local function shortcut()
  local main, queue, deadlines = KEYS[2], KEYS[5], KEYS[6]
  local releasing = #ARGV == 6 and ARGV[4] == 'release'
  local secret, key = ARGV[releasing and 5 or 6], ARGV[releasing and 6 or 7]
  if not releasing and not (#ARGV == 13 and ARGV[4] == 'acquire' and ARGV[5] == 'arrive' and ARGV[12] == '' and ARGV[13] == '')
    or key == '' or find(key, LIST, 1, true) then return end

  local leaseField, lockField = 'l' .. secret, 'k' .. key
  local meta, lock, lease = unpack(call('HMGET', main, 'meta', lockField, leaseField))
  local last = meta and string.match(meta, '^1\31(%d+)$')
  if not last then return end
  local token, waiting, holder = string.match(lock or '', '^(%d+)\31(%d+)\31(%w+)$')
  -- A single key, no ancestors, and the mark a. The captures are tokens, channel, owner, number, ttl, deadline.
  local PLAIN = '^[^\30\31]+\31(%d*)\31\31a\31([^\31]*)\31([^\31]*)\31(%d*)\31(%d+)\31(%d+)$'

  if releasing then
    local held, _, _, _, _, deadline = string.match(lease or '', PLAIN)
    if holder ~= secret or held ~= token or tonumber(deadline) <= now then return end
    if waiting == '0' then
      call('HDEL', main, leaseField, lockField)
      call('ZREM', deadlines, secret)
      return 'ok'
    end
    local entry = call('ZRANGEBYLEX', queue, '[' .. key .. FIELD, '(' .. key .. ' ', 'LIMIT', '0', '1')[1]
    local heir = entry and sub(entry, -#secret)
    local _, to, owner, number, ttl, till = string.match(heir and call('HGET', main, 'l' .. heir) or '', PLAIN)
    if not to or tonumber(till) <= now then return end
    token = format('%.0f', math.max(last + 1, micros))
    call('HSET', main, 'meta', '1\31' .. token, lockField, format('%s\31%d\31%s', token, waiting - 1, heir), 'l' .. heir,
      key .. FIELD .. token .. '\31\31a\31' .. to .. FIELD .. owner .. FIELD .. number .. FIELD .. ttl .. FIELD .. till)
    call('HDEL', main, leaseField)
    call('ZREM', queue, entry)
    call('ZREM', deadlines, secret)
    redis.pcall('PUBLISH', to, heir .. FIELD .. till .. FIELD .. token)
    return 'ok'
  end

  local ttl = ARGV[8]
  local left = holder and (tonumber(call('ZSCORE', deadlines, holder) or 0) - now)
  if lease or full or lock and (not holder or left <= 0 or ARGV[9] == '0') then return end
  local drawn = format('%.0f', math.max(last + 1, micros))
  local deadline = format('%.0f', now + (lock and HEARTBEAT or ttl))
  call('HSET', main, 'meta', '1\31' .. drawn,
    lockField, lock and format('%s\31%d\31%s', token, waiting + 1, holder) or drawn .. '\0310\31' .. secret,
    leaseField, key .. FIELD .. (lock and '' or drawn) .. '\31\31a\31' .. channel .. FIELD .. ARGV[11] .. FIELD ..
      (lock and drawn or '') .. FIELD .. ttl .. FIELD .. deadline)
  call('ZADD', deadlines, deadline, secret)
  if not lock then return OK .. secret .. FIELD .. ttl .. FIELD .. drawn .. FIELD .. key end
  call('ZADD', queue, '0', key .. FIELD .. drawn .. FIELD .. secret)
  return format('queued\29%d\31%s\31%s', math.max(left + 1, 5 + math.floor(waiting / 2)), deadline, drawn)
end

-- One batch in a hundred goes the long way, which also sweeps out dead leases.
local quick = sub(batchNumber, -2) ~= '01' and shortcut()
if quick then return answer(quick) end
