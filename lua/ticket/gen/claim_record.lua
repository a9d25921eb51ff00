-- Code generated from internal/schema. DO NOT EDIT.
-- The claim record: the claim that a request got, for its receipt.

local function decode(text)
  local secret, number, at =
    string.match(text, '^([^\031]*)\031([^\031]*)()')
  if not at then error('a claim record is damaged') end
  if at <= #text then error('a claim record is damaged') end
  local self = {
    secret = secret,
    number = number,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.secret .. '\031' .. self.number
end

return { decode = decode, encode = encode, BLANK = '\031' }
