-- Code generated from internal/schema. DO NOT EDIT.
-- The group record: a group that has unfinished tickets.

local flag = require('core.store.text').flag

local function decode(text)
  local turn, overtaken, at =
    string.match(text, '^([^\031]*)\031([^\031]*)()')
  if not at then error('a group record is damaged') end
  if at <= #text then error('a group record is damaged') end
  local self = {
    turn = turn,
    overtaken = overtaken == '1',
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.turn .. '\031' .. flag(self.overtaken)
end

return { decode = decode, encode = encode, BLANK = '\031' }
