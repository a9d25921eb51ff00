-- Code generated from internal/schema. DO NOT EDIT.
-- The roll record: what a scope knows of its processes as a whole.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local heardAt, awaited, active, silentFrom, graceFrom, graceUntil, confirmed, graced, cursor, patrolAgain,
    at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a roll record is damaged') end
  if at <= #text then error('a roll record is damaged') end
  local self = {
    heardAt = heardAt == '0' and 0 or heardAt + 0,
    awaited = awaited == '0' and 0 or awaited + 0,
    active = active == '0' and 0 or active + 0,
    silentFrom = silentFrom == '0' and 0 or silentFrom + 0,
    graceFrom = graceFrom == '0' and 0 or graceFrom + 0,
    graceUntil = graceUntil == '0' and 0 or graceUntil + 0,
    confirmed = confirmed == '1',
    graced = graced == '1',
    cursor = cursor,
    patrolAgain = patrolAgain == '1',
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.heardAt == 0 and '0' or digits(self.heardAt)) ..
    '\031' .. (self.awaited == 0 and '0' or digits(self.awaited)) ..
    '\031' .. (self.active == 0 and '0' or digits(self.active)) ..
    '\031' .. (self.silentFrom == 0 and '0' or digits(self.silentFrom)) ..
    '\031' .. (self.graceFrom == 0 and '0' or digits(self.graceFrom)) ..
    '\031' .. (self.graceUntil == 0 and '0' or digits(self.graceUntil)) .. '\031' .. flag(self.confirmed) ..
    '\031' .. flag(self.graced) .. '\031' .. self.cursor .. '\031' .. flag(self.patrolAgain)
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310\0310\0310\0310\031\031\031\031' }
