-- Code generated from internal/schema. DO NOT EDIT.
-- The beat view: the answer to a heartbeat.

local digits = require('core.store.text').digits

local function encode(since, grace, dueIn, cursor)
  return (since == 0 and '0' or digits(since)) .. '\031' .. (grace == 0 and '0' or digits(grace)) ..
    '\031' .. (dueIn == 0 and '0' or digits(dueIn)) .. '\031' .. cursor
end

return { encode = encode }
