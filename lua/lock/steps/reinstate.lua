-- reinstate: lets a nested lease go on although an outer one has lapsed. Its process says that it released the outer
-- one in time, and that the release was held up. A lease that was orphaned for any other reason stays so.
--
-- Arguments  secret, of the nested lease
-- Replies    ok

local handoff = require 'lock.granting.handoff'
local locks = require 'lock.key.locks'

local function run(args)
  handoff.findRenewable(args.secret) -- this ends the outer lease, if nothing has yet
  local lease = handoff.findLive(args.secret)
  if not lease or not string.find(lease.marks, 'l', 1, true) then return 'ok' end
  lease.marks = string.gsub(lease.marks, '[dl]', '')
  lease.changed = true
  -- The release would have downgraded the keys that only readers are left with.
  for i = 1, #lease.tokens do
    require('lock.key.downgrade').shareIfAllRead(locks.of(lease.keys[i]))
    handoff.reconsider(lease.keys[i])
  end
  return 'ok'
end

return { run = run }
