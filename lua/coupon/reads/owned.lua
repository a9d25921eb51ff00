-- owned: lists a user's coupons, the newest campaign first, and the newest coupon first within it.
--
-- Arguments  user; gen and rank, of the coupon to start at, or '' and 0; limit;
--            publicOnly, for what a shopper may see
-- Replies    ok, then the next cursor or '', then each coupon. The page may be short or empty.

local campaigns = require 'coupon.campaign.campaigns'
local coupons = require 'coupon.issuing.coupons'
local ranks = require 'coupon.issuing.ranks'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local users = require 'coupon.issuing.users'

-- How many campaigns and coupons one script reads, whether it shows them or not.
local MAX_RECORDS = 256
-- Metadata counts as a record for each so many bytes.
local BYTES_PER_RECORD = 1024

-- A cursor with this rank finds no coupon in its campaign, so the list goes on with the next one.
-- It tells nothing about a coupon that is not shown.
local PAST_EVERY_RANK = 9999999999999

local function cursorAt(gen, rank)
  return gen .. '.' .. text.digits(rank)
end

-- Such a coupon may be gone by the next read, and with it the way to the user's earlier ones.
local function mayBeTakenBack(coupon, rank)
  return coupon.state == 'p' and rank == coupon.campaign.issued
end

-- Adds the user's coupons of one campaign, from a rank down. Returns the next cursor if the page ends there.
local function addCoupons(page, campaign, rank, args)
  while rank do
    local coupon = coupons.find((ranks.codeAt(campaign, rank)))
    -- A forged cursor must not lead to another user's coupons.
    if not coupon or coupon.user ~= args.user then return nil end
    if page.records >= MAX_RECORDS and not mayBeTakenBack(coupon, rank) then return cursorAt(campaign.gen, rank) end
    page.records = page.records + 1
    -- A pending coupon may yet be taken back, and a pool's code would then go to someone else.
    if not (args.publicOnly and coupon.state == 'p') then
      if #page.views == args.limit then return cursorAt(campaign.gen, rank) end
      page.views[#page.views + 1] = page.described == campaign and coupons.view(coupon) or coupons.described(coupon)
      page.described = campaign
      page.records = page.records + math.floor(#page.views[#page.views] / BYTES_PER_RECORD)
    end
    rank = coupon.previous ~= '' and tonumber(coupon.previous)
  end
  return nil
end

-- Returns the next cursor, or ''.
local function fill(page, args)
  local gens, latestRanks = users.gensOf(args.user, tonumber(args.gen) or math.huge)
  for i = #gens, 1, -1 do
    local gen = text.digits(gens[i])
    local campaign = campaigns.ofGen(gen)
    page.records = page.records + 1
    if campaign and (campaign.public or campaign.ownerVisible or not args.publicOnly) then
      local rank = gen == args.gen and args.rank or tonumber(latestRanks[gens[i]])
      local cursor = addCoupons(page, campaign, rank, args)
      if cursor then return cursor end
    end
    if page.records >= MAX_RECORDS and i > 1 then return cursorAt(gen, PAST_EVERY_RANK) end
  end
  return ''
end

local function run(args)
  local page = { views = {}, records = 0 }
  local cursor = fill(page, args)
  table.insert(page.views, 1, cursor)
  return reply.OK .. table.concat(page.views, PART)
end

return { run = run }
