-- campaigns: lists campaigns by name.
--
-- Arguments  after, the name to start after; limit
-- Replies    ok, then the next cursor or '', then each campaign

local campaigns = require 'coupon.campaign.campaigns'
local index = require 'coupon.campaign.index'
local reply = require 'core.store.reply'

local function run(args)
  local names = index.namesAfter(args.after, args.limit + 1)
  local parts, bytes = { '' }, 0
  for i, name in ipairs(names) do
    if i > args.limit or bytes >= reply.PAGE_BYTES then
      parts[1] = names[i - 1]
      break
    end
    parts[i + 1] = campaigns.view(campaigns.find(name))
    bytes = bytes + #parts[i + 1]
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
