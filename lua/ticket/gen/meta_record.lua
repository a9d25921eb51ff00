-- Code generated from internal/schema. DO NOT EDIT.
-- The meta record: the sequence's format, settings and counters.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local format, spec, prefix, start, maxAttempts, createdAt, first, next, gaps, purged, queues, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()')
  if not at then error('a meta record is damaged') end
  local extended, width, firstBackoff, maxBackoff, dueAt =
    '', '', '', '', ''
  if at <= #text then
    extended, width, firstBackoff, maxBackoff, dueAt, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  local self = {
    format = format,
    spec = spec,
    prefix = prefix,
    start = start,
    maxAttempts = maxAttempts == '0' and 0 or maxAttempts + 0,
    createdAt = createdAt,
    first = first == '0' and 0 or first + 0,
    next = next == '0' and 0 or next + 0,
    gaps = gaps == '' and 0 or gaps + 0,
    purged = purged == '' and 0 or purged + 0,
    queues = queues == '' and 0 or queues + 0,
    extended = extended == '1',
    width = width == '' and 0 or width + 0,
    firstBackoff = firstBackoff == '' and 0 or firstBackoff + 0,
    maxBackoff = maxBackoff == '' and 0 or maxBackoff + 0,
    dueAt = dueAt == '' and 0 or dueAt + 0,
    changed = false,
  }
  if at <= #text then self.unknown = string.sub(text, at) end
  return self
end

local function later(self)
  if not (self.extended or self.width ~= 0 or self.firstBackoff ~= 0 or self.maxBackoff ~= 0 or
    self.dueAt ~= 0 or self.unknown) then return '' end
  return '\031' .. flag(self.extended) .. '\031' .. (self.width == 0 and '0' or digits(self.width)) ..
    '\031' .. (self.firstBackoff == 0 and '0' or digits(self.firstBackoff)) ..
    '\031' .. (self.maxBackoff == 0 and '0' or digits(self.maxBackoff)) ..
    '\031' .. (self.dueAt == 0 and '0' or digits(self.dueAt)) .. (self.unknown or '')
end

-- self is the record.
local function encode(self)
  return self.format .. '\031' .. self.spec .. '\031' .. self.prefix .. '\031' .. self.start ..
    '\031' .. (self.maxAttempts == 0 and '0' or digits(self.maxAttempts)) .. '\031' .. self.createdAt ..
    '\031' .. (self.first == 0 and '0' or digits(self.first)) ..
    '\031' .. (self.next == 0 and '0' or digits(self.next)) ..
    '\031' .. (self.gaps == 0 and '0' or digits(self.gaps)) ..
    '\031' .. (self.purged == 0 and '0' or digits(self.purged)) ..
    '\031' .. (self.queues == 0 and '0' or digits(self.queues)) .. later(self)
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\0310\031\0310\0310\0310\0310\0310' }
