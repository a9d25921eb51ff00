-- history: lists the events that coupon/feed/history.lua has noted for a campaign, newest first, but for trimmed ones.
--
-- Arguments  name; before, the number to start below, or nil for the newest; limit
-- Replies    ok, then the next cursor or '', then each numbered event | not_found.
--            There may be fewer than the limit, if they or their entries are large.

local campaigns = require 'coupon.campaign.campaigns'
local entries = require 'coupon.feed.entries'
local history = require 'coupon.feed.history'
local meta = require('coupon.campaign.meta').get
local numbered_view = require 'coupon.gen.numbered_view'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function keptBefore(campaign, before)
  local kept = {}
  for _, number in ipairs(history.numbers(campaign)) do
    if number > meta().trimmed and number < before then kept[#kept + 1] = number end
  end
  return kept
end

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local numbers = keptBefore(campaign, args.before or meta().events + 1)
  local parts, bytes = { '' }, 0
  for i, number in ipairs(numbers) do
    if i > args.limit or bytes >= reply.PAGE_BYTES then
      parts[1] = text.digits(numbers[i - 1])
      break
    end
    local events, base, values = entries.entryAfter(number - 1)
    if events then
      local views = {}
      entries.addViews(views, events, values, number - base, number - base)
      parts[#parts + 1] = numbered_view.encode(text.digits(number), views[1])
      bytes = bytes + #values[4]
    end
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
