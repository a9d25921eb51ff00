-- owned: lists a user's coupons, the newest campaign first, and the newest coupon first within it.
--
-- Arguments  user; gen and rank, of the coupon to start at, or '' and 0; limit;
--            publicOnly, for what a shopper may see
-- Replies    ok, then the next cursor or '', then each coupon

local campaigns = require 'coupon.campaigns'
local coupons = require 'coupon.coupons'
local ranks = require 'coupon.ranks'
local reply = require 'core.reply'
local text = require 'core.text'
local users = require 'coupon.users'

-- Adds the user's coupons of one campaign. Returns the next cursor if the page fills.
local function addCoupons(views, campaign, args)
  local _, latest = users.usage(args.user, campaign.gen)
  local rank = campaign.gen == args.gen and args.rank or tonumber(latest)
  while rank do
    local coupon = coupons.find((ranks.codeAt(campaign, rank)))
    -- A forged cursor must not lead to another user's coupons.
    if not coupon or coupon.user ~= args.user then return nil end
    -- A pending coupon may yet be taken back, and a pool's code would then go to someone else.
    if not (args.publicOnly and coupon.state == 'p') then
      if #views == args.limit then return campaign.gen .. '.' .. text.digits(rank) end
      views[#views + 1] = coupons.view(coupon)
    end
    rank = coupon.previous ~= '' and tonumber(coupon.previous)
  end
  return nil
end

local function run(args)
  local gens, views, cursor = users.gensOf(args.user), {}, nil
  table.sort(gens)
  for i = #gens, 1, -1 do
    local campaign = (args.gen == '' or gens[i] <= tonumber(args.gen)) and campaigns.ofGen(text.digits(gens[i]))
    if campaign and (campaign.public or not args.publicOnly) then
      cursor = addCoupons(views, campaign, args)
      if cursor then break end
    end
  end
  table.insert(views, 1, cursor or '')
  return reply.OK .. table.concat(views, text.PART)
end

return { run = run }
