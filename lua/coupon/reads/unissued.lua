-- unissued: lists a pool's codes in the order in which they will be issued, less the first
-- ones, which reservations will take.
--
-- Arguments  name; gen; after, the rank to start after; limit
-- Replies    ok, then the next cursor or '', then each code | not_found

local campaigns = require 'coupon.campaign.campaigns'
local ranks = require 'coupon.issuing.ranks'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign or campaign.gen ~= args.gen then return campaigns.notFound(args.name) end
  local after = math.max(args.after, campaign.issued + campaign.reserved)
  local last = math.min(after + args.limit, campaign.stock)
  local parts = { last < campaign.stock and text.digits(last) or '' }
  for rank = after + 1, last do
    local key, spelling = ranks.codeAt(campaign, rank)
    parts[#parts + 1] = spelling ~= '' and spelling or key
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
