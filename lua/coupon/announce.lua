-- Stores a changed campaign along with an event of that kind. Returns the reply that shows the campaign.

local campaigns = require 'coupon.campaigns'
local events = require 'coupon.events'
local reply = require 'core.reply'

return function(campaign, kind)
  local view = campaigns.view(campaign)
  campaign.changed = true
  events.emit(kind, view)
  return reply.OK .. view
end
