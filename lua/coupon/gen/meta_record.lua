-- Code generated from internal/schema. DO NOT EDIT.
-- The meta record: the namespace's format and counters.

local digits = require('core.store.text').digits

local function decode(text)
  local format, token, trash, gens, events, trimmed, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a meta record is damaged') end
  local freesAt =
    ''
  if at <= #text then
    freesAt, at =
      string.match(text, '^\031?([^\031]*)()', at)
  end
  if at <= #text then error('a meta record is damaged') end
  local self = {
    format = format,
    token = token,
    trash = trash,
    gens = gens == '0' and 0 or gens + 0,
    events = events == '0' and 0 or events + 0,
    trimmed = trimmed == '0' and 0 or trimmed + 0,
    freesAt = freesAt == '' and 0 or freesAt + 0,
    changed = false,
  }
  return self
end

local function later(self)
  if self.freesAt == 0 then return '' end
  return '\031' .. (self.freesAt == 0 and '0' or digits(self.freesAt))
end

-- self is the record.
local function encode(self)
  return self.format .. '\031' .. self.token .. '\031' .. self.trash ..
    '\031' .. (self.gens == 0 and '0' or digits(self.gens)) ..
    '\031' .. (self.events == 0 and '0' or digits(self.events)) ..
    '\031' .. (self.trimmed == 0 and '0' or digits(self.trimmed)) .. later(self)
end

return { decode = decode, encode = encode, BLANK = '\031\031\0310\0310\0310' }
