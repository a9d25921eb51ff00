-- reservedBy: lists a user's reservations, the newest first.
--
-- Arguments  user; after, a cursor, or ''; limit; publicOnly, for what a shopper may see
-- Replies    ok, then the next cursor or '', then each reservation. The page may be short or empty.

local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local storage = require 'coupon.reservation.storage'

-- A cursor is the time and id of the last one shown. If that has been freed since, the list goes on by the time.
local function startOf(ids, cursor)
  local createdAt, id = string.match(cursor, '^(%d+)%.(.*)')
  for i = #ids, 1, -1 do
    if ids[i] == id then return i - 1, math.huge end
  end
  return #ids, tonumber(createdAt) or math.huge
end

local function run(args)
  local ids, parts, last = storage.idsOf(args.user), { '' }, nil
  local first, latest = startOf(ids, args.after)
  for i = first, 1, -1 do
    local reservation = reservations.load(ids[i])
    local isHidden = reservation and args.publicOnly and not reservations.isVisibleToOwner(reservation)
    if reservation and not isHidden and reservation.createdAt + 0 <= latest then
      if #parts > args.limit then
        parts[1] = last.createdAt .. '.' .. last.id
        break
      end
      parts[#parts + 1] = reservations.view(reservation)
      last = reservation
    end
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
