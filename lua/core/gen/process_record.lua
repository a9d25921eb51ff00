-- Code generated from internal/schema. DO NOT EDIT.
-- The process record: a process that has waiters in the scope, or has just had.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local since, deadline, stamp, resumed, active, hasNewWaiter, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031?([^\031]*)()')
  if not at then error('a process record is damaged') end
  if at <= #text then error('a process record is damaged') end
  local self = {
    since = since == '0' and 0 or since + 0,
    deadline = deadline == '0' and 0 or deadline + 0,
    stamp = stamp,
    resumed = resumed == '0' and 0 or resumed + 0,
    active = active == '1',
    hasNewWaiter = hasNewWaiter == '1',
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.since == 0 and '0' or digits(self.since)) ..
    '\031' .. (self.deadline == 0 and '0' or digits(self.deadline)) .. '\031' .. self.stamp ..
    '\031' .. (self.resumed == 0 and '0' or digits(self.resumed)) .. '\031' .. flag(self.active) ..
    '\031' .. flag(self.hasNewWaiter)
end

return { decode = decode, encode = encode, BLANK = '0\0310\031\0310\031\031' }
