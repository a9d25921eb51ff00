-- reservedOf: lists one section of a campaign's reservations: h(eld) ones by their deadlines, w(aiting) ones
-- in the order of the list, or x, the finished ones, by when they ended.
--
-- Arguments  name; gen, that it must have, or ''; section; after, a cursor, or ''; limit;
--            inspect, to show each as it is stored and check it against its indexes, for the audit
-- Replies    ok, then the next cursor or '', then each reservation or inspected view | not_found

local campaigns = require 'coupon.campaign.campaigns'
local index = require 'coupon.campaign.index'
local inspected_view = require 'coupon.gen.inspected_view'
local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'
local users = require 'coupon.issuing.users'
local waitlist = require 'coupon.reservation.waitlist'

local function slotOf(id)
  local intact, reservation = pcall(reservations.load, id)
  return intact and reservation and tonumber(reservation.slot)
end

-- Returns items as index.scheduledAfter does. A place on the list is the slot.
local function waitingAfter(gen, place, limit)
  local items, after = {}, tonumber(place) or -1
  local leaf, first = waitlist.leafFrom(gen, after + 1)
  while leaf do
    for _, id in ipairs(leaf) do reservations.want(id) end
    for offset, id in ipairs(leaf) do
      local slot = slotOf(id) or first + offset - 1
      if slot > after then items[#items + 1] = { id = id, place = text.digits(slot) } end
      if #items == limit then return items end
    end
    leaf, first = waitlist.leafFrom(gen, first + waitlist.LEAF_SLOTS)
  end
  return items
end

local function flawOf(campaign, section, item, reservation)
  if not reservations.isOf(reservation, campaign) or reservation.state ~= section then
    return 'is indexed under another campaign or state'
  end
  if section == 'h' and reservation.deadline ~= item.timeText then return 'is indexed under another deadline' end
  if section == 'h' and (campaign.lapsesAt == 0 or campaign.lapsesAt > item.timeText + 0) then
    return 'would not be noticed when it lapses'
  end
  if section == 'h' and campaign.lapsesBy < item.timeText + 0 then
    return 'would not be noticed if its campaign expired first'
  end
  if section == 'w' and reservations.positionOf(reservation) ~= item.position then return 'has a wrong position' end
  if not storage.has(reservation.user, storage.itemOf(reservation)) then
    return "is missing from its user's index"
  end
  return ''
end

local function inspect(campaign, section, item)
  local intact, reservation = pcall(reservations.load, item.id)
  if not intact or not reservation then return inspected_view.encode('has no intact record', 0, item.id) end
  local view = reservations.viewAsStored(reservation, reservations.positionOf(reservation))
  local used = users.usage(reservation.user, campaign.gen)
  return inspected_view.encode(flawOf(campaign, section, item, reservation), used, view)
end

-- Gives each item the position that it should have, counting back from the one after the page or from the list's end.
local function numberBack(campaign, items, args)
  local following = items[args.limit + 1]
  local slot = following and slotOf(following.id)
  local last = slot and waitlist.positionOf(campaign.gen, slot, following.id) or campaign.waitlisted
  if args.after == '' then last = #items end
  for i, item in ipairs(items) do item.position = last - #items + i end
end

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign or args.gen ~= '' and args.gen ~= campaign.gen then return campaigns.notFound(args.name) end
  local items = args.section == 'w' and waitingAfter(campaign.gen, args.after, args.limit + 1)
    or index.scheduledAfter(args.section, campaign.gen, args.after, args.limit + 1)
  local parts = { items[args.limit + 1] and items[args.limit].place or '' }
  if args.inspect and args.section == 'w' then numberBack(campaign, items, args) end
  items[args.limit + 1] = nil
  for _, item in ipairs(items) do reservations.want(item.id) end
  for i, item in ipairs(items) do
    if args.inspect then
      parts[i + 1] = inspect(campaign, args.section, item)
    else
      parts[i + 1] = reservations.view(reservations.load(item.id) or error('a reservation is missing; run the audit'))
    end
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
