-- Code generated from internal/schema. DO NOT EDIT.
-- The row input: one ticket of an imported ledger.

local function decode(text)
  local number, state, queue, attempts, updatedAt, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031()')
  if not at then error('a row input is damaged') end
  local stop = string.find(text, '\031', at, true) or #text + 1
  local result = string.sub(text, at, stop - 1)
  at = stop
  local digest, createdAt, parent, labels, at =
    string.match(text, '^\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031()', at)
  if not at then error('a row input is damaged') end
  local stop = string.find(text, '\031', at, true) or #text + 1
  local payload = string.sub(text, at, stop - 1)
  at = stop
  local group, notBefore, failure, at =
    string.match(text, '^\031([^\031]*)\031([^\031]*)\031([^\031]*)()', at)
  if not at then error('a row input is damaged') end
  if at <= #text then error('a row input is damaged') end
  local self = {
    number = number,
    state = state,
    queue = queue,
    attempts = attempts,
    updatedAt = updatedAt,
    result = result,
    digest = digest,
    createdAt = createdAt,
    parent = parent,
    labels = labels,
    payload = payload,
    group = group,
    notBefore = notBefore,
    failure = failure,
    changed = false,
  }
  return self
end

return { decode = decode }
