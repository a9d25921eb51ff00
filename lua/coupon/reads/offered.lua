-- offered: lists public campaigns by name, out of a bounded stretch of all the campaigns.
--
-- Arguments  after, the name to start after; passed, the gen from an earlier reply that showed none, or ''; limit
-- Replies    ok, then the gen of the last campaign that it looked at or '' if no more follow, then each campaign
--
-- There is no index of public campaigns, as the first release would change campaigns and leave it behind.

local campaigns = require 'coupon.campaign.campaigns'
local hash = require 'core.store.hash'
local index = require 'coupon.campaign.index'
local main = require('core.store.scope').main
local reply = require 'core.store.reply'

-- A script reads campaigns a chunk at a time, until it has looked at a stretch.
local CHUNK = 64
local STRETCH = 768

-- Returns the name after which to look. A campaign that has been deleted since the last page only sends
-- the search back, so nothing is missed.
--
-- It is never a name of the caller's choosing, unless that is public. Otherwise the end of the
-- stretch would move as that name passed a private one, and a shopper could search for those.
local function startOf(args)
  local passed = args.passed ~= '' and campaigns.ofGen(args.passed)
  if passed then return passed.name end
  local shown = args.after ~= '' and campaigns.find(args.after)
  return shown and shown.public and shown.name or ''
end

-- Adds the views of the public campaigns. Returns the gen to reply with.
local function search(views, args)
  local start = startOf(args)
  local alreadyListed = index.countNames(start, args.after)
  local names = index.namesAfter(start, STRETCH + 1)
  local bytes = 0
  for i = alreadyListed + 1, math.min(#names, STRETCH) do
    if (i - alreadyListed) % CHUNK == 1 then
      for ahead = i, math.min(i + CHUNK - 1, #names) do hash.want(main, 'c' .. names[ahead]) end
    end
    local campaign = campaigns.find(names[i])
    if campaign.public then
      views[#views + 1] = campaigns.view(campaign)
      bytes = bytes + #views[#views]
    end
    if #views == args.limit or bytes >= reply.PAGE_BYTES then return names[i + 1] and campaign.gen or '' end
  end
  return #names > STRETCH and campaigns.find(names[STRETCH]).gen or ''
end

local function run(args)
  local views = {}
  local passed = search(views, args)
  table.insert(views, 1, passed)
  return reply.OK .. table.concat(views, PART)
end

return { run = run }
