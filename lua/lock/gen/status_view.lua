-- Code generated from internal/schema. DO NOT EDIT.
-- The status view: a key's holders, the length of its queue, and its first waiters.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function encode(key, token, left, owner, waiting, waiterOwners, waiterMillis, waiterWeights, waiterLimits, used, capacity, limit, holderOwners, holderTokens, holderWeights, holderLefts, holderMillis, holderMarks, unsettled)
  return key .. '\031' .. token .. '\031' .. (left == 0 and '0' or digits(left)) .. '\031' .. owner ..
    '\031' .. (waiting == 0 and '0' or digits(waiting)) .. '\031' .. table.concat(waiterOwners, '\030') ..
    '\031' .. table.concat(waiterMillis, '\030') .. '\031' .. table.concat(waiterWeights, '\030') ..
    '\031' .. table.concat(waiterLimits, '\030') .. '\031' .. (used == 0 and '0' or digits(used)) ..
    '\031' .. (capacity == 0 and '0' or digits(capacity)) .. '\031' .. (limit == 0 and '0' or digits(limit)) ..
    '\031' .. table.concat(holderOwners, '\030') .. '\031' .. table.concat(holderTokens, '\030') ..
    '\031' .. table.concat(holderWeights, '\030') .. '\031' .. table.concat(holderLefts, '\030') ..
    '\031' .. table.concat(holderMillis, '\030') .. '\031' .. table.concat(holderMarks, '\030') ..
    '\031' .. flag(unsettled)
end

return { encode = encode }
