-- Code generated from internal/schema. DO NOT EDIT.
-- The loss record: why a scope is stopped, and what it is known to have lost.

local digits = require('core.store.text').digits

local function decode(text)
  local cause, noticedAt, keptUntil, lostUntil, next, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a loss record is damaged') end
  if at <= #text then error('a loss record is damaged') end
  local self = {
    cause = cause,
    noticedAt = noticedAt == '0' and 0 or noticedAt + 0,
    keptUntil = keptUntil,
    lostUntil = lostUntil,
    next = next == '0' and 0 or next + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.cause .. '\031' .. (self.noticedAt == 0 and '0' or digits(self.noticedAt)) ..
    '\031' .. self.keptUntil .. '\031' .. self.lostUntil ..
    '\031' .. (self.next == 0 and '0' or digits(self.next))
end

return { decode = decode, encode = encode, BLANK = '\0310\031\031\0310' }
