-- Code generated from internal/schema. DO NOT EDIT.
-- The waiter record: a claim that waits for a ticket.

local digits = require('core.store.text').digits

local function decode(text)
  local channel, queue, position, deadline, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a waiter record is damaged') end
  if at <= #text then error('a waiter record is damaged') end
  local self = {
    channel = channel,
    queue = queue,
    position = position == '0' and 0 or position + 0,
    deadline = deadline == '0' and 0 or deadline + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.channel .. '\031' .. self.queue ..
    '\031' .. (self.position == 0 and '0' or digits(self.position)) ..
    '\031' .. (self.deadline == 0 and '0' or digits(self.deadline))
end

return { decode = decode, encode = encode, BLANK = '\031\0310\0310' }
