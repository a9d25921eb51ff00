-- Code generated from internal/schema. DO NOT EDIT.
-- The numbered view: a timed event and its number in the feed.

local function encode(number, timed)
  return number .. '\031' .. timed
end

return { encode = encode }
