-- Code generated from internal/schema. DO NOT EDIT.
-- The claim view: a claim.

local digits = require('core.text').digits

local function encode(secret, left, ttl)
  return secret .. '\031' .. (left == 0 and '0' or digits(left)) .. '\031' .. ttl
end

return { encode = encode }
