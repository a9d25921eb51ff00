-- Code generated from internal/schema. DO NOT EDIT.
-- The queued view: a waiter's place.

local function encode(position, number, mark, key, dueIn, mustPoll)
  return 'queued\029' .. position .. '\031' .. number .. '\031' .. mark .. '\031' .. key .. '\031' .. dueIn ..
    '\031' .. mustPoll
end

return { encode = encode }
