-- adopt: turns a scope's staged keys into the scope, all at once, unless the scope exists.
--
-- A scope that was deleted or lost can leave a history and expiring fields. Those are no data, and they stay.
-- The history's field 'moved' has the id of the last backup that started here as a move.
--
-- Keys       the marker; then each key of the scope, main first, followed by its staged key
-- Arguments  the backup's id; the marker's life in ms; '1' if a scope with only its meta record may be replaced;
--            the loss record with which it starts, or '' if it keeps no history; '1' if this is a move,
--            which needs that record only if the destination knows of later writes;
--            then for each key of the scope its size (0 if the backup does not have it) and its life in ms (0 for none)
-- Replies    ok | exists | incomplete (a staged key is not whole)

local SIZE_COMMANDS = { hash = 'HLEN', zset = 'ZCARD', stream = 'XLEN' }
local FIELD = '\31'
-- core/gen/loss_record.lua has the layout. This is its first three fields, lostUntil and next.
local LOSS = '^(.*)' .. FIELD .. '(%d+)' .. FIELD .. '(%d+)$'

local marker, id, loss, isMove = KEYS[1], ARGV[1], ARGV[4], ARGV[5] == '1'
local main = KEYS[2]
local stem = string.sub(main, 1, -#'main' - 1)
local history, temporary, sweep = stem .. 'history', stem .. 'temporary', stem .. 'sweep'
local isLeftover = { [history] = true, [temporary] = true, [sweep] = true }

local function sizeOf(key)
  local command = SIZE_COMMANDS[redis.call('TYPE', key).ok]
  return command and redis.call(command, key) or 0
end

local function fieldsOf(key)
  local list, fields = redis.call('HGETALL', key), {}
  for i = 1, #list, 2 do fields[list[i]] = list[i + 1] end
  return fields
end

-- Takes and returns the text of a number, which Lua would write with an exponent.
local function higher(a, b)
  return tonumber(a or 0) >= tonumber(b or 0) and (a or '0') or b
end

-- Adds the destination's earlier history to the backup's, so that no process misses its position, and stops the scope.
local function joinHistory(own)
  for field, point in pairs(own) do
    if field ~= 'stopped' and field ~= 'moved' and field ~= 'floor' then
      redis.call('HSET', history, field, higher(point, redis.call('HGET', history, field)))
    end
  end
  if isMove or own.moved then redis.call('HSET', history, 'moved', isMove and id or own.moved) end

  local _, ownLostUntil, ownNext = string.match(own.stopped or '', LOSS)
  -- A seal alone spoke of data that has gone since.
  local hasLoss = own.stopped and (ownLostUntil ~= '0' or not string.find(own.stopped, '^sealed'))
  if isMove and not hasLoss and not own.floor and own.moved ~= id then
    redis.call('HDEL', history, 'stopped')
    return
  end
  local start, lostUntil, next = string.match(loss, LOSS)
  local record = { start, higher(lostUntil, ownLostUntil), higher(higher(next, ownNext), own.floor) }
  redis.call('HSET', history, 'stopped', table.concat(record, FIELD))
end

-- Returns a function that puts back the destination's expiring fields, such as the numbers of resent batches.
local function keepExpiring()
  local fields, life = fieldsOf(temporary), redis.call('PTTL', temporary)
  local times = redis.call('ZRANGEBYSCORE', sweep, '-inf', '+inf', 'WITHSCORES')
  return function()
    if life <= 0 then return end
    life = math.max(life, redis.call('PTTL', temporary))
    for field, value in pairs(fields) do redis.call('HSET', temporary, field, value) end
    for i = 1, #times, 2 do redis.call('ZADD', sweep, times[i + 1], times[i]) end
    redis.call('PEXPIRE', temporary, life)
    redis.call('PEXPIRE', sweep, life)
  end
end

-- An earlier run did it, and its reply was lost.
if redis.call('GET', marker) == id then return 'ok' end

local replaces = ARGV[3] == '1' and sizeOf(main) <= 1
for i = 2, #KEYS, 2 do
  if not replaces and not isLeftover[KEYS[i]] and redis.call('EXISTS', KEYS[i]) == 1 then return 'exists' end
end
-- A failover can lose staged writes, and later ones would still succeed.
for i = 2, #KEYS, 2 do
  if sizeOf(KEYS[i + 1]) ~= tonumber(ARGV[i + 4]) then return 'incomplete' end
end
local ownHistory = fieldsOf(history)
local putBackExpiring = not replaces and keepExpiring()

-- A full Redis refuses this first write, or else none.
redis.call('SET', marker, id, 'PX', ARGV[2])
for i = 2, #KEYS, 2 do
  local size, life = ARGV[i + 4], ARGV[i + 5]
  if KEYS[i] ~= history or loss ~= '' then
    redis.call('UNLINK', KEYS[i])
    if size ~= '0' then
      redis.call('RENAME', KEYS[i + 1], KEYS[i])
      redis.call('PERSIST', KEYS[i])
    end
    if life ~= '0' then redis.call('PEXPIRE', KEYS[i], life) end
  end
end
if putBackExpiring then putBackExpiring() end
if loss ~= '' then joinHistory(ownHistory) end
return 'ok'
