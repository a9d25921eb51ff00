-- The rush: a run of new requests for one campaign that nobody holds or waits for.
-- It writes what grant would, and leaves to the issue step any request that
-- meets a user, receipt or code that is already known.
--
-- Its reply is short, as the caller knows the rest: ok, then FIELD, rank, time and code.

local function fetchColumn(h, at, count)
  return call('HMGET', h.key, unpack(ARGV, at + 1, at + count))
end

defineRun('issue', 4, function(count, at, phase, names, _, publicOnly)
  local list = campaignsNamed(names)
  local c = list and #list == 1 and list[1]
  if not c or phase ~= 'arrive' or full or standing() > 0 or contended(list) or barrier(c, publicOnly == '1') then return end

  local ARGV, receiptsAt, codesAt = ARGV, at + count, at + 2 * count
  local storedUsers, storedReceipts = fetchColumn(users, at, count), fetchColumn(receipts, receiptsAt, count)
  local storedCodes = c.pool == 0 and not soldOut(c) and fetchColumn(coupons, codesAt, count) or {}
  local knownUsers, knownReceipts, knownCodes = users.cache, receipts.cache, coupons.cache
  local section, named, when = c.section .. '1:', 'i' .. FIELD .. c.name .. FIELD, FIELD .. nowText .. FIELD
  local plain, issued, short = c.gen .. FIELD .. FIELD .. FIELD, FIELD .. 'i' .. FIELD, OK .. FIELD

  return function(i)
    local user, receipt, key = ARGV[at + i], ARGV[receiptsAt + i], ARGV[codesAt + i]
    if storedUsers[i] or storedReceipts[i] or storedCodes[i] or knownUsers[user] or knownReceipts[receipt] or knownCodes[key] then
      if knownUsers[user] == nil then knownUsers[user] = storedUsers[i] end
      if knownReceipts[receipt] == nil then knownReceipts[receipt] = storedReceipts[i] end
      if knownCodes[key] == nil then knownCodes[key] = storedCodes[i] end
      return
    end
    if soldOut(c) then return turnAway(c, 'sold_out') end

    local number, head, code = c.issued + 1, plain, key
    if c.pool == 0 then
      setCodeAt(c, number, key)
    else
      key, code = codeAt(c, number)
      if code == '' then code = key else head = c.gen .. FIELD .. code .. FIELD .. FIELD end
    end
    local rank = digits(number)
    c.issued, c.changed, eventCount = number, true, eventCount + 1
    events[eventCount] = named .. code .. issued .. rank .. when .. user
    put(users, user, section .. rank)
    put(coupons, key, head .. receipt .. issued .. rank .. when .. user)
    if receipt ~= '' then put(receipts, receipt, key) end
    return short .. rank .. when .. code
  end
end)
