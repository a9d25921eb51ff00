-- Code generated from internal/schema. DO NOT EDIT.
-- The details record: what describes a campaign, and issuing never reads.

local function decode(text)
  local displayName, at =
    string.match(text, '^([^\031]*)\031()')
  if not at then error('a details record is damaged') end
  local stop = string.find(text, '\031', at, true) or #text + 1
  local metadata = string.sub(text, at, stop - 1)
  at = stop
  if at <= #text then error('a details record is damaged') end
  local self = {
    displayName = displayName,
    metadata = metadata,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.displayName .. '\031' .. self.metadata
end

return { decode = decode, encode = encode, BLANK = '\031' }
