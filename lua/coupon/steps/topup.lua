-- topup: changes a campaign's stock; if it has waves, that of the open or next one. A pool's own stock is its codes.
--
-- Arguments  name; add, the units to add, or if negative to remove; maxStock; receipt, or '';
--            ifVersion, or ''; author
-- Replies    ok or replayed, then the campaign, '' and its version | key_reused | not_found | stale | invalid

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local schedule = require 'coupon.campaign.schedule'
local settlement = require 'coupon.reservation.settlement'
local stock = require 'coupon.campaign.stock'
local text = require 'core.store.text'
local version = require 'coupon.campaign.version'
local view = require 'coupon.campaign.view'
local waves = require 'coupon.campaign.waves'

-- Returns why the stock cannot change so, or nil.
local function flawOf(campaign, wave, args)
  if campaign.pool and campaign.waveCount == 0 then return "does not apply: a pool's stock is its codes" end
  if campaign.waveCount > 0 and not wave then return 'does not apply: no wave is open, or still to open' end
  local last = wave and waves.numbered(campaign, campaign.waveCount)
  if (last and last.through or campaign.stock) + args.add > args.maxStock then
    return 'would take the stock past ' .. text.digits(args.maxStock)
  end
  local spare = wave and waves.left(campaign, wave) or stock.left(campaign)
  if -args.add > spare then
    return 'must be at most ' .. text.digits(spare) .. ', as no more remains' .. (wave and ' in the wave' or '')
  end
  return nil
end

local function topUp(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local stale = version.refusalIfStale(campaign, args.ifVersion)
  if stale then return stale end

  settlement.settle(campaign)
  local wave = campaign.waveCount > 0 and waves.upcoming(campaign)
  local flaw = flawOf(campaign, wave, args)
  if flaw then
    local field = args.add > 0 and 'add' or 'remove'
    return reply.refuse('invalid', field .. ' ' .. flaw, field)
  end
  if wave then schedule.addStock(campaign, wave, args.add) end
  if not campaign.pool then campaign.stock = campaign.stock + args.add end
  announce.change(campaign, 'S', args.author)
  settlement.settle(campaign) -- so that the reply shows the offers
  return reply.OK .. view.of(campaign) .. version.parts(campaign, false)
end

local function run(args)
  -- The receipt belongs to the name, so that a late repeat spares a new campaign of that name.
  return receipts.once(receipts.scoped('n' .. args.name, args.receipt), topUp, args)
end

return { run = run }
