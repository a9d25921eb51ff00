-- Code generated from internal/schema. DO NOT EDIT.
-- The history record: the numbers of a campaign's latest administrative events, oldest first.

local split = require('core.store.text').split

local function decode(text)
  local changes, reversals, job, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a history record is damaged') end
  if at <= #text then error('a history record is damaged') end
  local self = {
    changes = split(changes, '\030'),
    reversals = split(reversals, '\030'),
    job = job,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return table.concat(self.changes, '\030') .. '\031' .. table.concat(self.reversals, '\030') ..
    '\031' .. self.job
end

return { decode = decode, encode = encode, BLANK = '\031\031' }
