-- update: changes a campaign's settings.
--
-- Arguments  name; then paused, public, limit, opensAt, closesAt and expiresAt, each nil to keep it;
--            receipt, or ''; author
-- Replies    ok or replayed, then the campaign | key_reused | not_found | invalid

local announce = require 'coupon.announce'
local campaigns = require 'coupon.campaigns'
local once = require 'coupon.once'
local reply = require 'core.reply'

local SETTINGS = { 'paused', 'public', 'limit', 'opensAt', 'closesAt', 'expiresAt' }

local function update(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local opensAt = args.opensAt or campaign.opensAt
  local closesAt = args.closesAt or campaign.closesAt
  if closesAt > 0 and closesAt <= opensAt then
    return reply.refuse('invalid', 'closes_at must be after opens_at', 'closes_at')
  end

  local differs = false
  for _, setting in ipairs(SETTINGS) do
    if args[setting] ~= nil and args[setting] ~= campaign[setting] then
      campaign[setting] = args[setting]
      differs = true
    end
  end
  if not differs then return reply.OK .. campaigns.view(campaign) end

  -- Lowering the limit takes nothing back, so the audit needs the widest that there has been. 0 is the widest of all.
  if campaign.limit == 0 or campaign.widestLimit > 0 and campaign.limit > campaign.widestLimit then
    campaign.widestLimit = campaign.limit
  end
  return announce(campaign, 'U', args.author)
end

local function run(args)
  return once(args.receipt, update, args)
end

return { run = run }
