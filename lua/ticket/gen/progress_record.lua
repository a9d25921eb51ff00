-- Code generated from internal/schema. DO NOT EDIT.
-- The progress record: a ticket as a step left it, for that step's receipt.

local function decode(text)
  local state, queue, attempts, worker, deadline, updatedAt, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031()')
  if not at then error('a progress record is damaged') end
  local stop = string.find(text, '\031', at, true) or #text + 1
  local result = string.sub(text, at, stop - 1)
  at = stop
  local group, notBefore, failure =
    '', '', ''
  if at <= #text then
    group, notBefore, failure, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a progress record is damaged') end
  local self = {
    state = state,
    queue = queue,
    attempts = attempts,
    worker = worker,
    deadline = deadline,
    updatedAt = updatedAt,
    result = result,
    group = group,
    notBefore = notBefore,
    failure = failure,
    changed = false,
  }
  return self
end

local function later(self)
  if self.group == '' and self.notBefore == '' and self.failure == '' then return '' end
  return '\031' .. self.group .. '\031' .. self.notBefore .. '\031' .. self.failure
end

-- self is the record.
local function encode(self)
  return self.state .. '\031' .. self.queue .. '\031' .. self.attempts .. '\031' .. self.worker ..
    '\031' .. self.deadline .. '\031' .. self.updatedAt .. '\031' .. self.result .. later(self)
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\031\031\031' }
