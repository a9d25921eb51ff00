-- Telling the feed, and a campaign's history, of a change to the campaign.

local campaigns = require 'coupon.campaign.campaigns'
local events = require 'coupon.feed.events'
local history = require 'coupon.feed.history'
local reply = require 'core.store.reply'

-- Stores a changed campaign along with an event of that kind and author. Returns the reply that shows the campaign.
-- 'job', if given, is that of coupon/feed/history.lua.
local function change(campaign, kind, author, job)
  local view = campaigns.view(campaign)
  campaign.changed = true
  history.noteChange(campaign, events.nextNumber(), job or '')
  events.emit(kind, view, author)
  return reply.OK .. view
end

return { change = change }
