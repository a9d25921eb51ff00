-- Code generated from internal/schema. DO NOT EDIT.
-- The state record: a ticket's claim and progress.

local function decode(text)
  local claim, ended, ttl, state, queue, attempts, worker, deadline, updatedAt, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031()')
  if not at then error('a state record is damaged') end
  local stop = string.find(text, '\031', at, true) or #text + 1
  local result = string.sub(text, at, stop - 1)
  at = stop
  local group, notBefore, failure, lapse =
    '', '', '', ''
  if at <= #text then
    group, notBefore, failure, lapse, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a state record is damaged') end
  local self = {
    claim = claim,
    ended = ended,
    ttl = ttl,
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
    lapse = lapse,
    changed = false,
  }
  return self
end

local function later(self)
  if self.group == '' and self.notBefore == '' and self.failure == '' and self.lapse == '' then return '' end
  return '\031' .. self.group .. '\031' .. self.notBefore .. '\031' .. self.failure .. '\031' .. self.lapse
end

-- self is the record.
local function encode(self)
  return self.claim .. '\031' .. self.ended .. '\031' .. self.ttl .. '\031' .. self.state ..
    '\031' .. self.queue .. '\031' .. self.attempts .. '\031' .. self.worker .. '\031' .. self.deadline ..
    '\031' .. self.updatedAt .. '\031' .. self.result .. later(self)
end

local function new(state, queue, attempts, deadline, updatedAt, result)
  return '\031\031\031' .. state .. '\031' .. queue .. '\031' .. attempts .. '\031\031' .. deadline ..
    '\031' .. updatedAt .. '\031' .. result
end

return { decode = decode, encode = encode, new = new, BLANK = '\031\031\031\031\031\031\031\031\031' }
