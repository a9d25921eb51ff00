-- Tells a process that one of its waiters has something to collect.
--
-- A message can be lost. So the sorted set 'wakes' also has '<channel> FIELD <stamp><id>' for each, until a
-- heartbeat has brought it to the process. The stamp is that of the process's latest heartbeat, so a new entry sorts
-- after all that have been read. Redis's clock would not do, as a failover can set it back.

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'
local context = require 'core.store.context'
local keys = require 'core.gen.keys'
local presence = require 'core.waiting.presence'
local text = require 'core.store.text'

local PAGE = 512
-- The length that text.padded gives.
local STAMP_DIGITS = 14

local byChannel = {}

local function publish()
  local zadd = { 'ZADD', keys.wakes }
  for channel, sent in pairs(byChannel) do
    local process = presence.find(channel)
    -- Nothing would ever remove the entries of a process that is not present.
    if process then
      local stem = channel .. FIELD .. text.padded(process.stamp)
      for _, id in ipairs(sent.ids) do
        zadd[#zadd + 1] = '0'
        zadd[#zadd + 1] = stem .. id
      end
    end
    buffer.add({ 'PUBLISH', channel, table.concat(sent.messages, PART) })
  end
  if zadd[3] then buffer.add(zadd) end
end

commit.register({ stage = commit.FINISH, save = publish })

local wakes = { PAGE = PAGE }

-- A message is the waiter's id, and perhaps a view.
function wakes.send(channel, id, view)
  local sent = byChannel[channel] or { ids = {}, messages = {} }
  byChannel[channel] = sent
  sent.ids[#sent.ids + 1] = id
  sent.messages[#sent.messages + 1] = view and id .. FIELD .. view or id
end

-- Reports whether this batch has woken any of the caller's waiters, which 'read' cannot show yet.
function wakes.anyUnread()
  return byChannel[context.channel] ~= nil
end

-- A space sorts just after FIELD.
function wakes.forget(channel)
  buffer.add({ 'ZREMRANGEBYLEX', keys.wakes, '[' .. channel .. FIELD, '(' .. channel .. ' ' })
end

-- Forgets the caller's entries up to a cursor from an earlier page. Returns the ids on the next page, and its cursor.
function wakes.read(cursor)
  local stem = context.channel .. FIELD
  if cursor ~= '' then buffer.add({ 'ZREMRANGEBYLEX', keys.wakes, '[' .. stem, '[' .. stem .. cursor }) end
  local from, to = '(' .. stem .. cursor, '(' .. context.channel .. ' '
  local entries = redis.call('ZRANGEBYLEX', keys.wakes, from, to, 'LIMIT', '0', PAGE)
  local ids = {}
  for i = 1, #entries do ids[i] = string.sub(entries[i], #stem + STAMP_DIGITS + 1) end
  return ids, entries[1] and string.sub(entries[#entries], #stem + 1) or ''
end

return wakes
