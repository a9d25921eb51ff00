-- The bulk path, for a run of new requests. It answers each that is for one campaign which nobody
-- holds or waits for, and decides nothing itself. It fetches the run's columns straight from ARGV, and
-- makes once for each campaign the checks that issuing cannot change: that it exists, is free and is open.

local campaigns = require 'coupon.campaign.campaigns'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local rules = require 'coupon.issuing.rules'
local waiter_count = require 'core.waiting.waiter_count'

local servesShoppers = rules.servesShoppers

local function fetchColumn(stored, column, size)
  hash.fetch(stored, ARGV, column.start + column.stride, column.start + column.stride * size)
end

-- Returns a list of the one campaign named, or nil unless it is free.
local function loneAndFree(names)
  local list = campaigns.findAll(names)
  if list and #list == 1 and campaigns.areFree(list) then return list end
  return nil
end

-- Returns the function that answers the run's i-th call. The last two arguments are those of coupon/steps/issue.lua.
local function prepare(run, isRetry, grantOne)
  local ARGV, columns, size = ARGV, run.columns, run.size
  local namesAt, namesStride = columns.names.start, columns.names.stride
  local publicAt, publicStride = columns.publicOnly.start, columns.publicOnly.stride
  local userAt, userStride = columns.user.start, columns.user.stride
  local receiptAt, receiptStride = columns.receipt.start, columns.receipt.stride
  local codeAt, codeStride = columns.codes.start, columns.codes.stride
  fetchColumn(hashes.users, columns.user, size)
  fetchColumn(hashes.receipts, columns.receipt, size)

  local storedReceipts = hashes.receipts.cache
  local hasCodes = false
  -- Which receipts may be waiting in a line, once anyone is.
  local mayWait = nil
  -- The campaigns that have been found free and open, by name. A call that is left to the step
  -- may join any line, so this is forgotten then.
  local ready = nil

  local function leaveToStep()
    ready = nil
    return nil
  end

  return function(i)
    if not ready then
      ready = {}
      if not mayWait and waiter_count.get() > 0 then
        mayWait = require('coupon.line.waiters').screen(columns.receipt, size)
      end
    end
    local receipt = ARGV[receiptAt + receiptStride * i]
    if (storedReceipts[receipt] or mayWait and mayWait(i)) and isRetry(receipt) then return leaveToStep() end

    local names = ARGV[namesAt + namesStride * i]
    local publicOnly = ARGV[publicAt + publicStride * i] == '1'
    local list = ready[names]
    if not list or publicOnly and not servesShoppers(list[1]) then
      list = list or loneAndFree(names)
      if not list or publicOnly and not servesShoppers(list[1]) then return leaveToStep() end
      local refusal = rules.refusalIfClosed(list)
      if refusal then return refusal end
      ready[names] = list
      if not (hasCodes or list[1].pool or rules.isSoldOut(list[1])) then
        fetchColumn(hashes.coupons, columns.codes, size)
        hasCodes = true
      end
    end
    return grantOne(list, ARGV[userAt + userStride * i], receipt, ARGV[codeAt + codeStride * i], publicOnly)
  end
end

return { prepare = prepare }
