-- Code generated from internal/schema. DO NOT EDIT.
-- The hold view: a hold on campaign locks.

local digits = require('core.store.text').digits

local function encode(secret, token, left)
  return secret .. '\031' .. token .. '\031' .. (left == 0 and '0' or digits(left))
end

return { encode = encode }
