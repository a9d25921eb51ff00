-- Code generated from internal/schema. DO NOT EDIT.
-- The body record: what never changes in a ticket.

local function decode(text)
  local origin, key, fingerprint, createdAt, parent, labels, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031()')
  if not at then error('a body record is damaged') end
  local stop = string.find(text, '\031', at, true) or #text + 1
  local payload = string.sub(text, at, stop - 1)
  at = stop
  local traceParent =
    ''
  if at <= #text then
    traceParent, at =
      string.match(text, '^\031?([^\031]*)()', at)
  end
  if at <= #text then error('a body record is damaged') end
  local self = {
    origin = origin,
    key = key,
    fingerprint = fingerprint,
    createdAt = createdAt,
    parent = parent,
    labels = labels,
    payload = payload,
    traceParent = traceParent,
    changed = false,
  }
  return self
end

local function later(self)
  if self.traceParent == '' then return '' end
  return '\031' .. self.traceParent
end

-- self is the record.
local function encode(self)
  return self.origin .. '\031' .. self.key .. '\031' .. self.fingerprint .. '\031' .. self.createdAt ..
    '\031' .. self.parent .. '\031' .. self.labels .. '\031' .. self.payload .. later(self)
end

local function new(origin, key, fingerprint, createdAt, parent, labels, payload)
  return origin .. '\031' .. key .. '\031' .. fingerprint .. '\031' .. createdAt .. '\031' .. parent ..
    '\031' .. labels .. '\031' .. payload
end

return { decode = decode, encode = encode, new = new, BLANK = '\031\031\031\031\031\031' }
