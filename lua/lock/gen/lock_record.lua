-- Code generated from internal/schema. DO NOT EDIT.
-- The lock record: a key that is held or has a queue.

local digits = require('core.store.text').digits
local split = require('core.store.text').split

local function decode(text)
  local token, waiting, holders, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a lock record is damaged') end
  local self = {
    token = token,
    waiting = waiting == '0' and 0 or waiting + 0,
    holders = split(holders, '\030'),
    changed = false,
  }
  if at <= #text then self.sharing = require('lock.gen.sharing_record').decode(string.sub(text, at + 1)) end
  return self
end

-- self is the record.
local function encode(self)
  return self.token .. '\031' .. (self.waiting == 0 and '0' or digits(self.waiting)) ..
    '\031' .. table.concat(self.holders, '\030') .. (self.sharing and '\031' .. require('lock.gen.sharing_record').encode(self.sharing) or '')
end

return { decode = decode, encode = encode, BLANK = '\0310\031' }
