-- trim: drops the oldest events, a bounded stretch at a time.
--
-- Arguments  through, the number of the last event to drop; limit, the most to drop now
-- Replies    ok, then how many were dropped | invalid

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'
local keys = require 'coupon.gen.keys'
local meta = require('coupon.campaign.meta').get
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function run(args)
  local counters = meta()
  if args.through > counters.events then
    return reply.refuse('invalid', 'through is past the last event, ' .. counters.events, 'through')
  end
  local count = math.max(math.min(args.through - counters.trimmed, args.limit), 0)
  counters.trimmed = counters.trimmed + count
  counters.changed = true
  local trim = { 'XTRIM', keys.events, 'MINID', text.digits(counters.trimmed + 1) .. '-0' }
  commit.register({ stage = commit.FINISH, save = function() buffer.add(trim) end })
  return reply.OK .. count
end

return { run = run }
