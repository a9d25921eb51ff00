-- Code generated from internal/schema. DO NOT EDIT.
-- Layouts whose fields are all text. A record's pattern matches only if it has no unknown field.

local function metaRecord(format, token)
  return format .. '\031' .. token
end

local function lockRecord(token, waiting, holders)
  return token .. '\031' .. waiting .. '\031' .. holders
end

local function leaseRecord(keys, tokens, ancestors, marks, channel, owner, number, ttl, deadline)
  return keys .. '\031' .. tokens .. '\031' .. ancestors .. '\031' .. marks .. '\031' .. channel ..
    '\031' .. owner .. '\031' .. number .. '\031' .. ttl .. '\031' .. deadline
end

local function leaseView(secret, left, tokens, keys)
  return secret .. '\031' .. left .. '\031' .. tokens .. '\031' .. keys
end

local function queuedView(pollIn, deadline, number)
  return 'queued\029' .. pollIn .. '\031' .. deadline .. '\031' .. number
end

local function grantedView(kind, deadline, tokens)
  return kind .. '\031' .. deadline .. '\031' .. tokens
end

return {
  FORMAT = 1,
  main = KEYS[2],
  queue = KEYS[5],
  deadlines = KEYS[6],
  ACQUIRE_LENGTH = 10,
  RELEASE_LENGTH = 3,
  metaRecord = metaRecord,
  META_RECORD = '^(%d+)\031(%d+)$',
  lockRecord = lockRecord,
  LOCK_RECORD = '^(%d+)\031(%d+)\031([^\031]*)$',
  leaseRecord = leaseRecord,
  LEASE_RECORD = '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031(%d+)\031(%d+)$',
  leaseView = leaseView,
  queuedView = queuedView,
  grantedView = grantedView,
}
