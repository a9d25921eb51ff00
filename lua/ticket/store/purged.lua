-- The numbers that have been purged, which an import must not bring back. In the main hash,
-- 'P<block>' has a 0 or 1 for each of 256 numbers, or is * once all of them are purged.

local hash = require 'core.store.hash'
local main = require('core.store.scope').main

local BLOCK = 256

-- Returns the field of a number's block, the block, and the number's place in it.
local function locate(number)
  local field = 'P' .. math.floor(number / BLOCK)
  return field, hash.get(main, field) or string.rep('0', BLOCK), number % BLOCK + 1
end

local function has(number)
  local _, block, place = locate(number)
  return block == '*' or string.sub(block, place, place) == '1'
end

local function add(number)
  local field, block, place = locate(number)
  block = string.sub(block, 1, place - 1) .. '1' .. string.sub(block, place + 1)
  hash.put(main, field, string.find(block, '0', 1, true) and block or '*')
end

return { has = has, add = add }
