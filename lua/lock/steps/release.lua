-- release: ends a lease, and hands each key that this frees to the head of its queue.
--
-- Arguments  secret, of the lease; keys, if the caller knows them. One that does not is
--            remote, and may send the release again.
-- Replies    ok | lease_lost (it had lapsed, or an outer lease had)

local handoff = require 'lock.handoff'
local hash = require 'core.hash'
local leases = require 'lock.leases'
local main = require('core.scope').main

local function prefetch(args)
  -- A hold's record may be large, and the batch may end long before this call.
  if args.keys == '' then return end
  hash.want(main, 'l' .. args.secret)
  hash.want(main, 'k' .. args.keys)
end

local function run(args)
  local lost = not handoff.findRenewable(args.secret)
  local lease = leases.find(args.secret)
  if lease then handoff.endLease(lease, lost) end
  handoff.handOff()
  if lost then return require('core.released').replyForEnded(args.secret) end
  if args.keys == '' then require('core.released').note(args.secret) end
  return 'ok'
end

return { prefetch = prefetch, run = run }
