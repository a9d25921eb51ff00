-- Code generated from internal/schema. DO NOT EDIT.
-- The beat view: the answer to a heartbeat.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function encode(intact, grace, dueIn, placedChecked, departedChecked, woken, wakeCursor, listCursor)
  return flag(intact) .. '\031' .. (grace == 0 and '0' or digits(grace)) ..
    '\031' .. (dueIn == 0 and '0' or digits(dueIn)) ..
    '\031' .. (placedChecked == 0 and '0' or digits(placedChecked)) ..
    '\031' .. (departedChecked == 0 and '0' or digits(departedChecked)) ..
    '\031' .. (woken == 0 and '0' or digits(woken)) .. '\031' .. wakeCursor .. '\031' .. listCursor
end

return { encode = encode }
