-- Code generated from internal/schema. DO NOT EDIT.
-- The status view: a key's holder, the length of its queue, and its first waiters.

local digits = require('core.text').digits

local function encode(key, token, left, owner, waiting, waiterOwners, waiterMillis)
  return key .. '\031' .. token .. '\031' .. (left == 0 and '0' or digits(left)) .. '\031' .. owner ..
    '\031' .. (waiting == 0 and '0' or digits(waiting)) .. '\031' .. table.concat(waiterOwners, '\030') ..
    '\031' .. table.concat(waiterMillis, '\030')
end

return { encode = encode }
