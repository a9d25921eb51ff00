-- events: reads the feed. coupon/feed/events.lua describes the stream.
--
-- Arguments  after, the number to start after, or nil for the oldest event kept; limit;
--            overlap, to put the event of that number first, if it is kept
-- Replies    ok, then the stretch of the feed from there on, then each timed event | cursor_expired.
--            There may be fewer than the limit, if they are large.

local entries = require 'coupon.feed.entries'
local feed_view = require 'coupon.gen.feed_view'
local meta = require('coupon.campaign.meta').get
local reply = require 'core.store.reply'

local function run(args)
  local counters = meta()
  local after = args.after or counters.trimmed
  if after < counters.trimmed then
    return reply.refuse('cursor_expired', 'events up to ' .. counters.trimmed .. ' have been trimmed')
  end
  if after > counters.events then
    local message = 'the feed ends at ' .. counters.events .. ', before this cursor; Redis may have lost data'
    return reply.refuse('cursor_expired', message)
  end

  local last = math.min(after + args.limit, counters.events)
  if args.overlap and after > counters.trimmed then after = after - 1 end
  local parts = { feed_view.encode(after, counters.events) }
  local bytes = 0
  while after < last and bytes < reply.PAGE_BYTES do
    local events, base, values = entries.entryAfter(after)
    if not events then
      if #parts > 1 then break end
      return reply.refuse('cursor_expired', 'event ' .. (after + 1) .. ' is missing from the feed')
    end
    entries.addViews(parts, events, values, after - base + 1, math.min(#events, last - base))
    bytes = bytes + #values[4]
    after = base + #events
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
