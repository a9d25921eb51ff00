-- campaigns: lists campaigns by name.
--
-- Arguments  after, the name to start after; limit
-- Replies    ok, then the next cursor or '', then each campaign

local campaigns = require 'coupon.campaigns'
local index = require 'coupon.index'
local reply = require 'core.reply'
local text = require 'core.text'

local function run(args)
  local names = index.namesAfter(args.after, args.limit + 1)
  local parts = { #names > args.limit and names[args.limit] or '' }
  for i = 1, math.min(#names, args.limit) do parts[i + 1] = campaigns.view(campaigns.find(names[i])) end
  return reply.OK .. table.concat(parts, text.PART)
end

return { run = run }
