-- Code generated from internal/schema. DO NOT EDIT.
-- The changes view: what has changed since a point in a scope's history.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function encode(through, more, due, all, subjects)
  return (through == 0 and '0' or digits(through)) .. '\031' .. flag(more) .. '\031' .. flag(due) ..
    '\031' .. flag(all) .. '\031' .. table.concat(subjects, '\030')
end

return { encode = encode }
