-- Code generated from internal/schema. DO NOT EDIT.
-- The imported view: what became of some rows of a ledger.

local digits = require('core.store.text').digits

local function encode(added, unchanged, purged)
  return (added == 0 and '0' or digits(added)) .. '\031' .. (unchanged == 0 and '0' or digits(unchanged)) ..
    '\031' .. (purged == 0 and '0' or digits(purged))
end

return { encode = encode }
