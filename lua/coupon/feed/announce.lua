-- Telling the feed, and a campaign's history, of a change to the campaign.

local events = require 'coupon.feed.events'
local history = require 'coupon.feed.history'
local reply = require 'core.store.reply'
local view = require 'coupon.campaign.view'

-- Stores a changed campaign along with an event of that kind and author. Returns the reply that shows the campaign.
-- 'job', if given, is that of coupon/feed/history.lua.
local function change(campaign, kind, author, job)
  local shown = view.of(campaign)
  campaign.changed = true
  history.noteChange(campaign, events.nextNumber(), job or '')
  events.emit(kind, shown, author)
  return reply.OK .. shown
end

return { change = change }
