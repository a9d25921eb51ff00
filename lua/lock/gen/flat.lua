-- Code generated from internal/schema. DO NOT EDIT.
-- Layouts whose fields are all text. A record's pattern matches only if it has none of its later fields.

local function processRecord(since, deadline, stamp, resumed, active, hasNewWaiter)
  return since .. '\031' .. deadline .. '\031' .. stamp .. '\031' .. resumed .. '\031' .. active ..
    '\031' .. hasNewWaiter
end

local function livenessRecord(heardAt, awaitedProcesses, activeProcesses, silentFrom, graceFrom, graceUntil, outageConfirmed, hadGrace, scanCursor, scanAgain)
  return heardAt .. '\031' .. awaitedProcesses .. '\031' .. activeProcesses .. '\031' .. silentFrom ..
    '\031' .. graceFrom .. '\031' .. graceUntil .. '\031' .. outageConfirmed .. '\031' .. hadGrace ..
    '\031' .. scanCursor .. '\031' .. scanAgain
end

local function queuedView(position, number, mark, key, dueIn, mustPoll)
  return 'queued\029' .. position .. '\031' .. number .. '\031' .. mark .. '\031' .. key .. '\031' .. dueIn ..
    '\031' .. mustPoll
end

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

local function grantedView(tokens, stamp)
  return tokens .. '\031' .. stamp
end

return {
  FORMAT = '3',
  main = KEYS[2],
  wakes = KEYS[6],
  queue = KEYS[8],
  deadlines = KEYS[9],
  ACQUIRE_LENGTH = 10,
  RELEASE_LENGTH = 3,
  processRecord = processRecord,
  PROCESS_RECORD = '^(%d+)\031(%d+)\031(%d+)\031(%d+)\031(%d+)\031(%d+)$',
  livenessRecord = livenessRecord,
  LIVENESS_RECORD = '^(%d+)\031(%d+)\031(%d+)\031(%d+)\031(%d+)\031(%d+)\031(%d+)\031(%d+)\031([^\031]*)\031(%d+)$',
  queuedView = queuedView,
  metaRecord = metaRecord,
  META_RECORD = '^([^\031]*)\031(%d+)$',
  lockRecord = lockRecord,
  LOCK_RECORD = '^(%d+)\031(%d+)\031([^\031]*)$',
  leaseRecord = leaseRecord,
  LEASE_RECORD = '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031(%d+)\031(%d+)$',
  leaseView = leaseView,
  grantedView = grantedView,
}
