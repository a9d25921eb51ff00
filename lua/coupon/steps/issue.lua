-- issue: gives a user one coupon of each campaign, or none, waiting its turn if it must.
--
-- Arguments  phase; names, of the campaigns, sorted; wait, the ms left to wait;
--            publicOnly, for a shopper; user; receipt, or '';
--            codes, a fresh one for each campaign, which also identify the caller
-- Replies    brief, for a new coupon of one campaign | ok or replayed, then each coupon | queued
--            | key_reused | not_found | forbidden | closed | not_open | paused | limit_reached
--            | sold_out | busy | conflict (a request of another kind has its key) | unavailable (memory)
--            | outcome_unknown

local brief = require('coupon.gen.brief_view').encode
local campaigns = require 'coupon.campaign.campaigns'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local main = require('core.store.scope').main
local nowText = require('core.store.context').nowText
local rules = require 'coupon.issuing.rules'
local waiter_count = require 'core.waiting.waiter_count'

local function prefetch(args)
  hash.want(main, 'c' .. args.names)
  hash.want(hashes.users, args.user)
  hash.want(hashes.coupons, args.codes)
  if args.receipt ~= '' then hash.want(hashes.receipts, args.receipt) end
  if args.phase ~= 'arrive' or waiter_count.get() > 0 then require('coupon.line.waiters').prefetch(args) end
end

-- Returns the campaigns of a request that has just arrived, may use them and has nobody to wait for; or nil.
local function uncontended(args)
  local list = args.phase == 'arrive' and campaigns.findAll(args.names)
  if not (list and campaigns.areFree(list)) then return nil end
  if not args.publicOnly then return list end
  for i = 1, #list do
    if not rules.servesShoppers(list[i]) then return nil end
  end
  return list
end

-- Reports whether an earlier request with this receipt has won coupons or is in a line.
local function isRetry(receipt)
  if receipt == '' then return false end
  if hash.get(hashes.receipts, receipt) then return true end
  return waiter_count.get() > 0 and require('coupon.line.waiters').find(receipt) ~= nil
end

-- Is rules.grant for a list of one campaign, with a reply that is cheaper to make, store and read.
local function grantOne(list, user, receipt, freshKey, byShopper)
  local refusal, waves = rules.refusalIfSpent(list, user)
  if refusal then return refusal end
  local wave = waves and rules.takeFromWave(waves[1]) or ''
  local key, code, rank, expiry = rules.mint(list[1], user, receipt, freshKey, 'i', wave)
  if receipt ~= '' then hash.put(hashes.receipts, receipt, byShopper and key .. rules.BY_SHOPPER or key) end
  return brief(rank, nowText, code, expiry, wave)
end

local function run(args)
  local list = uncontended(args)
  if not list or isRetry(args.receipt) then return require('coupon.line.queueing').issue(args) end
  local refusal = rules.refusalIfClosed(list)
  if refusal then return refusal end
  if #list == 1 then return grantOne(list, args.user, args.receipt, args.codes, args.publicOnly) end
  local request = { user = args.user, receipt = args.receipt, codes = args.codes, byShopper = args.publicOnly }
  return (rules.grant(list, request, 'i'))
end

local function bulk(calls)
  if calls.member(1).phase ~= 'arrive' then return nil end
  return require('coupon.line.bulk').prepare(calls, isRetry, grantOne)
end

local function refusalIfForbidden(args)
  return require('coupon.line.requests').refusalIfForbidden(args)
end

return { prefetch = prefetch, run = run, bulk = bulk, refusalIfForbidden = refusalIfForbidden }
