-- Stores a changed campaign along with an event of that kind and author. Returns the reply that shows the campaign.

local campaigns = require 'coupon.campaigns'
local events = require 'coupon.events'
local reply = require 'core.reply'

return function(campaign, kind, author)
  local view = campaigns.view(campaign)
  campaign.changed = true
  events.emit(kind, view, author)
  return reply.OK .. view
end
