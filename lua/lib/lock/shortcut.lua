-- A shortcut for the commonest steps: an acquire or release of one key, not nested.
-- The general program costs several times this work. It writes the records of
-- state.lua exactly as handoff.lua would, and returns nil, having written nothing,
-- on meeting anything unusual. The general program then carries on from that step.

local function shortcut(at)
  local ARGV, main, queue, deadlines = ARGV, KEYS[2], KEYS[5], KEYS[6]
  local releasing = ARGV[at] == 'release'
  if not releasing and not (ARGV[at] == 'acquire' and ARGV[at + 1] == 'arrive' and ARGV[at + 8] == '' and ARGV[at + 9] == '') then return end
  local secret, key = ARGV[at + (releasing and 1 or 2)], ARGV[at + (releasing and 2 or 3)]
  if key == '' or find(key, LIST, 1, true) then return end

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
    token = digits(math.max(last + 1, micros))
    call('HSET', main, 'meta', '1\31' .. token, lockField, format('%s\31%d\31%s', token, waiting - 1, heir), 'l' .. heir,
      key .. FIELD .. token .. '\31\31a\31' .. to .. FIELD .. owner .. FIELD .. number .. FIELD .. ttl .. FIELD .. till)
    call('HDEL', main, leaseField)
    call('ZREM', queue, entry)
    call('ZREM', deadlines, secret)
    redis.pcall('PUBLISH', to, heir .. FIELD .. till .. FIELD .. token)
    return 'ok'
  end

  local ttl, wait, owner = ARGV[at + 4], ARGV[at + 5], ARGV[at + 7]
  local left = holder and (tonumber(call('ZSCORE', deadlines, holder) or 0) - now)
  if lease or full or lock and (not holder or left <= 0 or wait == '0') then return end
  local drawn = digits(math.max(last + 1, micros))
  local deadline = digits(now + (lock and HEARTBEAT or ttl))
  call('HSET', main, 'meta', '1\31' .. drawn,
    lockField, lock and format('%s\31%d\31%s', token, waiting + 1, holder) or drawn .. '\0310\31' .. secret,
    leaseField, key .. FIELD .. (lock and '' or drawn) .. '\31\31a\31' .. channel .. FIELD .. owner .. FIELD ..
      (lock and drawn or '') .. FIELD .. ttl .. FIELD .. deadline)
  call('ZADD', deadlines, deadline, secret)
  if not lock then return OK .. secret .. FIELD .. ttl .. FIELD .. drawn .. FIELD .. key end
  call('ZADD', queue, '0', key .. FIELD .. drawn .. FIELD .. secret)
  return format('queued\29%d\31%s\31%s', math.max(left + 1, 5 + math.floor(waiting / 2)), deadline, drawn)
end

-- Only the general program sweeps out dead leases. A lone step looks for them one
-- time in sixteen, as a sweep clears far more than sixteen steps can leave.
local lone = #ARGV <= 13 and micros % 16 > 0
if lone or not call('ZRANGEBYSCORE', KEYS[6], '-inf', now, 'LIMIT', '0', '1')[1] then
  while resumeAt <= #ARGV do
    local reply = shortcut(resumeAt)
    if not reply then break end
    replies[#replies + 1], resumeAt = reply, resumeAt + (ARGV[resumeAt] == 'release' and 3 or 10)
  end
  if resumeAt > #ARGV then return answer(concat(replies, STEP)) end
end
