-- Code generated from internal/schema. DO NOT EDIT.
-- The claim view: a claim.

local flag = require('core.store.text').flag

local function encode(secret, left, ttl, checkInFirst)
  return secret .. '\031' .. left .. '\031' .. ttl .. '\031' .. flag(checkInFirst)
end

return { encode = encode }
