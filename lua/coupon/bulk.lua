-- The bulk path, for a run of new requests to one campaign that nobody holds or waits for. It
-- decides nothing itself. It fetches the run's columns straight from ARGV, and makes once the
-- checks that issuing cannot change: that the campaign exists, is free and is open.

local hash = require 'core.hash'
local hashes = require 'coupon.hashes'
local rules = require 'coupon.rules'
local waiter_count = require 'core.waiter_count'

local function fetchColumn(stored, column, size)
  hash.fetch(stored, ARGV, column + 1, column + size)
end

-- Returns the function that answers the run's i-th call, or nil. 'list' is nil unless the
-- campaigns are uncontended. The last two arguments are those of coupon/steps/issue.lua.
return function(run, list, isRetry, grantOne)
  if not list or #list > 1 then return nil end
  local campaign, publicOnly = list[1], run.member(1).publicOnly
  local users, receipts, codes = run.columns.user, run.columns.receipt, run.columns.codes
  fetchColumn(hashes.users, users, run.size)
  fetchColumn(hashes.receipts, receipts, run.size)
  if not campaign.pool and not rules.isSoldOut(campaign) then fetchColumn(hashes.coupons, codes, run.size) end

  local ARGV, open = ARGV, false
  local storedReceipts, anyWaiters = hashes.receipts.cache, waiter_count.get() > 0
  return function(i)
    local receipt = ARGV[receipts + i]
    if (storedReceipts[receipt] or anyWaiters) and isRetry(receipt) then return nil end
    if not open then
      local refusal = rules.refusalIfClosed(list, publicOnly)
      if refusal then return refusal end
      open = true
    end
    return grantOne(list, ARGV[users + i], receipt, ARGV[codes + i])
  end
end
