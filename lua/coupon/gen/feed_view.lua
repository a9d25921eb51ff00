-- Code generated from internal/schema. DO NOT EDIT.
-- The feed view: a stretch of the feed: the events after one number, up to another.

local digits = require('core.store.text').digits

local function encode(after, last)
  return (after == 0 and '0' or digits(after)) .. '\031' .. (last == 0 and '0' or digits(last))
end

return { encode = encode }
