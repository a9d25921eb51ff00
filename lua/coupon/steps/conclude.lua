-- conclude: the second half of IssueWith. It ends the hold that prepare took.
--
-- Arguments  secret, of the hold; verdict: 'confirm' issues the coupons, 'undo' takes them back
--            if this hold granted them, and 'keep' leaves them pending
-- Replies    ok, then if confirmed each coupon whose campaign still exists | lease_lost (they stay pending)
--            | not_found (none does)

local coupons = require 'coupon.issuing.coupons'
local holds = require 'coupon.line.holds'
local pending = require 'coupon.issuing.pending'
local reply = require 'core.store.reply'
local serving = require 'coupon.line.serving'

local function confirm(hold)
  local list = pending.under(hold)
  for _, coupon in ipairs(list) do
    if coupon.state == 'p' then
      pending.clear(coupon)
      coupon.state = 'i'
      coupons.save(coupon, 'i')
    end
  end
  if #list == 0 then return reply.refuse('not_found', 'its campaigns were deleted meanwhile') end
  return reply.OK .. coupons.views(list)
end

local function run(args)
  local hold = holds.findLive(args.secret)
  if not hold then return reply.refuse('lease_lost') end
  local outcome = 'ok'
  if args.verdict == 'confirm' then
    outcome = confirm(hold)
  elseif args.verdict == 'undo' then
    require('coupon.issuing.takeback').takeBack(hold)
  end
  serving.release(hold)
  return outcome
end

return { run = run }
