-- Code generated from internal/schema. DO NOT EDIT.
-- The meta record: the namespace's format, and the last token that it gave.

local function decode(text)
  local format, token, at =
    string.match(text, '^([^\031]*)\031([^\031]*)()')
  if not at then error('a meta record is damaged') end
  if at <= #text then error('a meta record is damaged') end
  local self = {
    format = format,
    token = token,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.format .. '\031' .. self.token
end

return { decode = decode, encode = encode, BLANK = '\031' }
