-- Removes what deleted campaigns leave behind, a little in each batch.
-- meta.trash lists those campaigns as '<gen>:<codes left>'.

local codec = require 'coupon.gen.coupon_record'
local context = require 'core.store.context'
local coupons = require 'coupon.issuing.coupons'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local index = require 'coupon.campaign.index'
local line = require 'core.waiting.line'
local meta = require('coupon.campaign.meta').get
local ranks = require 'coupon.issuing.ranks'
local serving = require 'coupon.line.serving'
local text = require 'core.store.text'
local users = require 'coupon.issuing.users'

local function trashEntry(gen, codes)
  return gen .. ':' .. text.digits(codes)
end

local function saveTrash(trash)
  meta().trash = table.concat(trash, LIST)
  meta().changed = true
end

-- Notes a campaign that has just been deleted.
local function discard(campaign)
  local trash = text.split(meta().trash, LIST)
  trash[#trash + 1] = trashEntry(campaign.gen, campaign.pool and campaign.stock or campaign.issued)
  saveTrash(trash)
end

-- Removes what refers to a deleted campaign's coupon. Its receipt stays while it leads to a live coupon.
local function unindex(coupon)
  if coupon.state == 'u' then return end
  users.forget(coupon.user, coupon.gen)
  if coupon.state == 'p' then index.removePending(coupon.gen, coupon.rank) end
  local keys = coupon.receipt ~= '' and hash.get(hashes.receipts, coupon.receipt)
  if not keys then return end
  for _, key in ipairs(text.split(keys, LIST)) do
    local other = coupons.find(key)
    if other and other.receipt == coupon.receipt then return end
  end
  hash.drop(hashes.receipts, coupon.receipt)
end

local function removeLastCode(deleted, rank)
  local key = ranks.codeAt(deleted, rank)
  ranks.removeLast(deleted, rank)
  local stored = hash.get(hashes.coupons, key)
  local coupon = stored and codec.decode(stored)
  -- A live campaign may have imported the code since.
  if not coupon or coupon.gen ~= deleted.gen then return end
  hash.drop(hashes.coupons, key)
  unindex(coupon)
end

local function gensIn(trash)
  local gens = {}
  for i, entry in ipairs(trash) do gens[i] = string.match(entry, '%d+') end
  return gens
end

-- Removes up to 'limit' codes. Returns whether anything is left.
local function reap(limit)
  local trash = text.split(meta().trash, LIST)
  if #trash == 0 then return false end
  local gen, count = string.match(trash[1], '(%d+):(%d+)')
  local deleted, top = { gen = gen }, tonumber(count)
  local left = math.max(top - limit, 0)
  for rank = top, left + 1, -1 do hash.want(hashes.coupons, (ranks.codeAt(deleted, rank))) end
  for rank = top, left + 1, -1 do
    removeLastCode(deleted, rank)
    -- The coupons' users may have long entries: see coupon/issuing/long_entries.lua.
    if context.exhausted then
      left = rank - 1
      break
    end
  end

  serving.advance({ gen })
  local hasReservations = require('coupon.reservation.settlement').reap(gensIn(trash))
  if left == 0 and line.named(gen).length == 0 and not hasReservations then
    table.remove(trash, 1)
  else
    trash[1] = trashEntry(gen, left)
  end
  saveTrash(trash)
  -- No line moves in a frozen scope, so the rest is left to later batches.
  if context.isFrozen and left == 0 and not hasReservations and line.named(gen).length > 0 then return false end
  return #trash > 0
end

local function reapChunk()
  reap(ranks.CHUNK)
end

return { discard = discard, unindex = unindex, reap = reap, reapChunk = reapChunk }
