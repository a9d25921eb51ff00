-- Code generated from internal/schema. DO NOT EDIT.
-- The meta record: the sequence's format, settings and counters.

local digits = require('core.store.text').digits

local function decode(text)
  local format, spec, prefix, start, maxAttempts, createdAt, first, next, gaps, purged, queues, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a meta record is damaged') end
  local width, firstBackoff, maxBackoff, dueAt =
    '', '', '', ''
  if at <= #text then
    width, firstBackoff, maxBackoff, dueAt, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a meta record is damaged') end
  local self = {
    format = format,
    spec = spec,
    prefix = prefix,
    start = start,
    maxAttempts = maxAttempts,
    createdAt = createdAt,
    first = first,
    next = next == '0' and 0 or next + 0,
    gaps = gaps == '0' and 0 or gaps + 0,
    purged = purged == '0' and 0 or purged + 0,
    queues = queues == '0' and 0 or queues + 0,
    width = width == '' and 0 or width + 0,
    firstBackoff = firstBackoff == '' and 0 or firstBackoff + 0,
    maxBackoff = maxBackoff == '' and 0 or maxBackoff + 0,
    dueAt = dueAt == '' and 0 or dueAt + 0,
    changed = false,
  }
  return self
end

local function later(self)
  if self.width == 0 and self.firstBackoff == 0 and self.maxBackoff == 0 and self.dueAt == 0 then return '' end
  return '\031' .. (self.width == 0 and '0' or digits(self.width)) ..
    '\031' .. (self.firstBackoff == 0 and '0' or digits(self.firstBackoff)) ..
    '\031' .. (self.maxBackoff == 0 and '0' or digits(self.maxBackoff)) ..
    '\031' .. (self.dueAt == 0 and '0' or digits(self.dueAt))
end

-- self is the record.
local function encode(self)
  return self.format .. '\031' .. self.spec .. '\031' .. self.prefix .. '\031' .. self.start ..
    '\031' .. self.maxAttempts .. '\031' .. self.createdAt .. '\031' .. self.first ..
    '\031' .. (self.next == 0 and '0' or digits(self.next)) ..
    '\031' .. (self.gaps == 0 and '0' or digits(self.gaps)) ..
    '\031' .. (self.purged == 0 and '0' or digits(self.purged)) ..
    '\031' .. (self.queues == 0 and '0' or digits(self.queues)) .. later(self)
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\031\031\031\0310\0310\0310\0310' }
