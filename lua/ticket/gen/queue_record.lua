-- Code generated from internal/schema. DO NOT EDIT.
-- The queue record: how many of a queue's tickets are in each state.

local digits = require('core.store.text').digits

local function decode(text)
  local w, c, d, f, x, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a queue record is damaged') end
  local t, b =
    '', ''
  if at <= #text then
    t, b, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a queue record is damaged') end
  local self = {
    w = w == '0' and 0 or w + 0,
    c = c == '0' and 0 or c + 0,
    d = d == '0' and 0 or d + 0,
    f = f == '0' and 0 or f + 0,
    x = x == '0' and 0 or x + 0,
    t = t == '' and 0 or t + 0,
    b = b == '' and 0 or b + 0,
    changed = false,
  }
  return self
end

local function later(self)
  if self.t == 0 and self.b == 0 then return '' end
  return '\031' .. (self.t == 0 and '0' or digits(self.t)) ..
    '\031' .. (self.b == 0 and '0' or digits(self.b))
end

-- self is the record.
local function encode(self)
  return (self.w == 0 and '0' or digits(self.w)) .. '\031' .. (self.c == 0 and '0' or digits(self.c)) ..
    '\031' .. (self.d == 0 and '0' or digits(self.d)) .. '\031' .. (self.f == 0 and '0' or digits(self.f)) ..
    '\031' .. (self.x == 0 and '0' or digits(self.x)) .. later(self)
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310\0310\0310' }
