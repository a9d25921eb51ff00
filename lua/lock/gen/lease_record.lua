-- Code generated from internal/schema. DO NOT EDIT.
-- The lease record: a lease, granted or still waiting.

local split = require('core.store.text').split

local function decode(text)
  local keys, tokens, ancestors, marks, channel, owner, number, ttl, deadline, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a lease record is damaged') end
  local self = {
    keys = split(keys, '\030'),
    tokens = split(tokens, '\030'),
    ancestors = ancestors,
    marks = marks,
    channel = channel,
    owner = owner,
    number = number,
    ttl = ttl,
    deadline = deadline,
    changed = false,
  }
  if at <= #text then self.terms = require('lock.gen.terms_record').decode(string.sub(text, at + 1)) end
  return self
end

-- self is the record.
local function encode(self)
  return table.concat(self.keys, '\030') .. '\031' .. table.concat(self.tokens, '\030') ..
    '\031' .. self.ancestors .. '\031' .. self.marks .. '\031' .. self.channel .. '\031' .. self.owner ..
    '\031' .. self.number .. '\031' .. self.ttl ..
    '\031' .. self.deadline .. (self.terms and '\031' .. require('lock.gen.terms_record').encode(self.terms) or '')
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\031\031\031\031\031' }
