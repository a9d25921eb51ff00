-- settle: ends the shares of a key that have lapsed, for a read that could not count them all.
--
-- Arguments  key
-- Replies    ok, then a flag that is set if there may be more

local budget = require 'core.waiting.budget'
local handoff = require 'lock.granting.handoff'
local reply = require 'core.store.reply'
local shares = require 'lock.key.shares'
local text = require 'core.store.text'

-- As many as inspect shows. Housekeeping, which has run before this step, finds those among the rest.
local SHARES_CHECKED = '1000'

local function run(args)
  handoff.refresh(args.key)
  for _, share in ipairs(shares.list(args.key, SHARES_CHECKED)) do
    if not budget.remains() then break end
    handoff.findLive(share.secret)
  end
  return reply.OK .. text.flag(budget.behind or not budget.remains())
end

return { run = run }
