-- inspect, held: show one lock, or a page of those in use. Neither shows a secret.
--
-- Keys       see lib/lock/state.lua
-- Arguments  inspect: the key. held: an HSCAN cursor, and about how many fields to visit
-- Replies    ok, then for held the next cursor or ''; then each lock: key, token, ms left, owner,
--            the queue's length, then for each waiter near its head the owner and the ms waited

local function lockView(key, shown)
  local k, left, owner = lockOf(key), 0, ''
  for i = #k.holders, 1, -1 do
    local l = leaseOf(k.holders[i])
    if l and l.deadline > now then left, owner = math.max(left, l.deadline - now), l.owner end
  end
  local fields, dead = { key, left > 0 and k.token or 0, left, owner, 0 }, 0
  for _, entry in ipairs(k.waiting > 0 and queueOf(key, shown) or {}) do
    local l = leaseOf(secretIn(entry))
    if l and l.deadline > now then
      fields[#fields + 1] = l.owner .. FIELD .. math.max(math.floor((micros - l.number) / 1000), 0)
    else
      dead = dead + 1
    end
  end
  fields[5] = k.waiting - dead
  return concat(fields, FIELD), left > 0 or fields[5] > 0
end

define('inspect', 1, function(key)
  return OK .. lockView(key, 100)
end)

define('held', 2, function(cursor, count)
  local scan = call('HSCAN', KEYS[2], cursor, 'MATCH', 'k*', 'COUNT', count)
  local parts = { scan[1] == '0' and '' or scan[1] }
  for i = 1, #scan[2], 2 do
    local view, used = lockView(sub(scan[2][i], 2), 5)
    if used then parts[#parts + 1] = view end
  end
  return OK .. concat(parts, PART)
end)
