-- Code generated from internal/schema. DO NOT EDIT.
-- The meta record: the sequence's format, settings and counters.

local digits = require('core.text').digits

local function decode(text)
  local format, spec, prefix, start, maxAttempts, createdAt, first, next, gaps, purged, queues, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()')
  if not at then error('a meta record is damaged') end
  return {
    format = format == '0' and 0 or format + 0,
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
    unknown = at <= #text and string.sub(text, at) or nil,
  }
end

-- self is the record.
local function encode(self)
  return (self.format == 0 and '0' or digits(self.format)) .. '\031' .. self.spec .. '\031' .. self.prefix ..
    '\031' .. self.start .. '\031' .. (self.maxAttempts == 0 and '0' or digits(self.maxAttempts)) ..
    '\031' .. self.createdAt .. '\031' .. (self.first == 0 and '0' or digits(self.first)) ..
    '\031' .. (self.next == 0 and '0' or digits(self.next)) ..
    '\031' .. (self.gaps == 0 and '0' or digits(self.gaps)) ..
    '\031' .. (self.purged == 0 and '0' or digits(self.purged)) ..
    '\031' .. (self.queues == 0 and '0' or digits(self.queues)) .. (self.unknown or '')
end

return { decode = decode, encode = encode, BLANK = '0\031\031\031\0310\031\0310\0310\0310\0310\0310' }
