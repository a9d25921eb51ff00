-- reserve: keeps a unit of each campaign for a user, or none; or puts the user on a campaign's waiting list.
--
-- Arguments  phase, names, wait, publicOnly, user and receipt, as for issue; id, a fresh one, which also identifies
--            the caller; ttl, or 0 for the campaigns' own; waitlist, to join the list of its one campaign if sold out
-- Replies    ok or replayed, then the reservation | queued | invalid | the refusals of issue

local campaigns = require 'coupon.campaign.campaigns'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local main = require('core.store.scope').main
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'
local turns = require 'coupon.reservation.turns'
local waiter_count = require 'core.waiting.waiter_count'

local function prefetch(args)
  hash.want(main, 'c' .. args.names)
  hash.want(hashes.users, args.user)
  hash.want(storage.hash, args.id)
  storage.want(args.user)
end

local function refusalIfForbidden(request)
  if not request.byShopper then return nil end
  local hidden = require('coupon.issuing.shoppers').refusalIfHidden(request.names)
  if hidden then return hidden end
  for _, campaign in ipairs(campaigns.findAll(request.names)) do
    if campaign.reserveFor == 0 then
      return reply.refuse('forbidden', 'shoppers can reserve only where reservation_ttl is set', campaign.name)
    end
  end
  return nil
end

local function vet(list, request)
  -- One that has lost its place in line arrives again, and its campaigns may have changed.
  local forbidden = request.phase ~= 'arrive' and refusalIfForbidden(request)
  return forbidden or turns.refusalIfListless(list, request) or rules.refusalIfClosed(list)
end

local function run(args)
  local request = {
    id = args.receipt ~= '' and args.receipt or args.id,
    caller = args.id, names = args.names, user = args.user, receipt = args.receipt, codes = '', ttl = 0,
    phase = args.phase, wait = args.wait, number = '',
    purpose = 'reserve', subject = args.id, waitlist = args.waitlist,
    reserveFor = args.ttl > 0 and text.digits(args.ttl) or '', byShopper = args.publicOnly,
  }
  local forbidden = args.phase == 'arrive' and refusalIfForbidden(request)
  if forbidden then return require('coupon.reservation.replay').answerIfDeleted(request) or forbidden end
  local list = args.phase == 'arrive' and campaigns.findAll(args.names)
  local mayBeInLine = waiter_count.get() > 0 and require('coupon.line.waiters').find(request.id)
  if not list or mayBeInLine or not campaigns.areFree(list) then
    return require('coupon.line.queueing').awaitTurn(request, turns.replayReserve, vet)
  end
  return turns.replayReserve(request) or vet(list, request) or turns.reserve(list, request)
end

local function refusalOfArguments(args)
  return refusalIfForbidden({ names = args.names, byShopper = args.publicOnly })
end

return { prefetch = prefetch, run = run, refusalIfForbidden = refusalOfArguments }
