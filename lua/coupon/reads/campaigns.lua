-- campaigns: lists campaigns by name.
--
-- Arguments  after, the name to start after; limit; publicOnly, for what a shopper may see
-- Replies    ok, then the next cursor or '', then each campaign

local campaigns = require 'coupon.campaign.campaigns'
local hash = require 'core.store.hash'
local index = require 'coupon.campaign.index'
local main = require('core.store.scope').main
local reply = require 'core.store.reply'
local view = require 'coupon.campaign.view'

local function run(args)
  local names = index.namesAfter(args.after, args.limit + 1, args.publicOnly)
  for i = 1, math.min(#names, args.limit) do hash.want(main, 'c' .. names[i]) end
  local parts, bytes = { '' }, 0
  for i, name in ipairs(names) do
    if i > args.limit or bytes >= reply.PAGE_BYTES then
      parts[1] = names[i - 1]
      break
    end
    parts[i + 1] = view.of(campaigns.find(name))
    bytes = bytes + #parts[i + 1]
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
