-- Tells a process that one of its waiters has something to collect.

local buffer = require 'core.buffer'
local commit = require 'core.commit'
local text = require 'core.text'

local byChannel = {}

local function publish()
  for channel, messages in pairs(byChannel) do
    buffer.add({ 'PUBLISH', channel, table.concat(messages, text.PART) })
  end
end

commit.register({ stage = commit.FINISH, save = publish })

-- A message is the waiter's id, and perhaps a view.
return function(channel, id, view)
  local messages = byChannel[channel] or {}
  byChannel[channel] = messages
  messages[#messages + 1] = view and id .. text.FIELD .. view or id
end
