-- Code generated from internal/schema. DO NOT EDIT.
-- The inspected view: a live reservation, what is wrong with it, and its user's allowance used.

local digits = require('core.store.text').digits

local function encode(flaw, used, reservation)
  return flaw .. '\031' .. (used == 0 and '0' or digits(used)) .. '\031' .. reservation
end

return { encode = encode }
