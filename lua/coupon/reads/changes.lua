-- changes: tells which reservations have changed since an event. One such read serves all a process's long polls.
--
-- Arguments  after, the event's number
-- Replies    ok, then a changes view

local changes_view = require 'core.gen.changes_view'
local context = require 'core.store.context'
local coreKeys = require 'core.gen.keys'
local keys = require 'coupon.gen.keys'
local meta = require('coupon.campaign.meta').get
local reply = require 'core.store.reply'
local text = require 'core.store.text'

-- An entry may have a whole batch's events, which Redis copies out.
local MAX_ENTRIES = '64'

local function run(args)
  local counters, ids, through = meta(), {}, args.after
  local isDue = redis.call('ZRANGEBYSCORE', coreKeys.timers, '-inf', context.nowText, 'LIMIT', '0', '1')[1] ~= nil
  local entries = redis.call('XRANGE', keys.events, text.digits(through + 1) .. '-0', '+', 'COUNT', MAX_ENTRIES)
  local all = args.after < counters.trimmed or args.after > counters.events
  for _, entry in ipairs(entries) do
    local values = entry[2]
    through = tonumber(string.match(entry[1], '%d+'))
    for _, id in ipairs(values[#values - 1] == 'changed' and text.split(values[#values], LIST) or {}) do
      all = all or id == '*'
      ids[#ids + 1] = id
    end
  end
  if not entries[1] then through = counters.events end
  return reply.OK .. changes_view.encode(through, through < counters.events, isDue, all, ids)
end

return { run = run }
