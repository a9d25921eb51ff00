-- Code generated from internal/schema. DO NOT EDIT.
-- The family view: whether a family has a live lease, and its branch if it has one.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function encode(root, live, namespace, secrets, expected, stamp)
  return root .. '\031' .. flag(live) .. '\031' .. namespace .. '\031' .. table.concat(secrets, '\030') ..
    '\031' .. flag(expected) .. '\031' .. (stamp == 0 and '0' or digits(stamp))
end

return { encode = encode }
