-- leader: shows who holds a key exclusively, and knows it.
--
-- Arguments  key; known, the token that the caller has seen, which is here so that only like watches are shared
-- Replies    ok, then the leader

local leader_view = require 'lock.gen.leader_view'
local leases = require 'lock.lease.leases'
local locks = require 'lock.key.locks'
local reply = require 'core.store.reply'

leases.skipKeys()

-- One that has not collected its keys may have died in the queue.
local function leads(lease)
  return lease and leases.timeLeft(lease) > 0 and not leases.livesByProcess(lease) and not leases.isReleased(lease)
end

local function run(args)
  local lock = locks.of(args.key)
  locks.requireIntact(lock)
  for _, secret in ipairs(lock.holders) do
    local lease = leases.find(secret)
    if leads(lease) then return reply.OK .. leader_view.encode(lock.token, lease.owner) end
  end
  return reply.OK .. leader_view.encode('0', '')
end

return { run = run }
