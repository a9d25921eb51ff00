-- Code generated from internal/schema. DO NOT EDIT.
-- The lease view: a granted lease.

local digits = require('core.store.text').digits

local function encode(secret, left, tokens, keys)
  return secret .. '\031' .. (left == 0 and '0' or digits(left)) .. '\031' .. table.concat(tokens, '\030') ..
    '\031' .. table.concat(keys, '\030')
end

return { encode = encode }
