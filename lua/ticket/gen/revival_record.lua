-- Code generated from internal/schema. DO NOT EDIT.
-- The revival record: how far the retrying of many tickets has come, for its receipt.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local startedAt, after, count, done, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a revival record is damaged') end
  if at <= #text then error('a revival record is damaged') end
  local self = {
    startedAt = startedAt == '0' and 0 or startedAt + 0,
    after = after,
    count = count == '0' and 0 or count + 0,
    done = done == '1',
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.startedAt == 0 and '0' or digits(self.startedAt)) .. '\031' .. self.after ..
    '\031' .. (self.count == 0 and '0' or digits(self.count)) .. '\031' .. flag(self.done)
end

return { decode = decode, encode = encode, BLANK = '0\031\0310\031' }
