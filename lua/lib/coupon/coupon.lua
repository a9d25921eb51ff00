-- Coupons and their indexes.
--
-- KEYS[5] hash: a code's key -> its coupon
-- KEYS[6] hash: user -> a section for each campaign; the coupons chain back through 'previous'
-- KEYS[7] hash: digest of user and idempotency key -> the keys of the codes granted
-- KEYS[8] hash: '<gen>:<n>' -> the codes of 32 ranks, each 'key' or 'key FIELD spelling'
--
-- A pool's unissued codes follow the issued ones in KEYS[8], in the state 'u'.

local coupons, users, receipts, ranks = hash(KEYS[5]), hash(KEYS[6]), hash(KEYS[7]), hash(KEYS[8])

-- The states are u(nissued), p(ending), i(ssued), r(edeemed) and v (revoked).
-- 'returned' holds s once the stock is given back and l once the allowance is.
-- 'undone' is the last order whose redemption was taken back.
local COUPON = {
  'gen', 'spelling', 'previous', 'receipt',
  'state', 'rank', 'issuedAt', 'user', 'order', 'changedAt', 'returned', 'undone',
  numbers = 13,
}
local CHUNK = 32
local NO_COUPON = 'not_found\29no coupon has this code'

-- Returns the coupon of a live campaign, issued or not, or false.
local function coupon(key)
  local text = get(coupons, key)
  if not text then return false end
  local record = decode(text, COUPON)
  record.key, record.campaign = key, campaignOf(record.gen)
  return record.campaign and record
end

local function couponView(r)
  return concat({ r.campaign.name, r.spelling ~= '' and r.spelling or r.key,
    r.state, r.rank, r.issuedAt, r.user, r.order, r.changedAt, r.returned }, FIELD)
end

local function pendingEntry(r)
  return 'p' .. r.gen .. FIELD .. padded(r.rank)
end

local chunks = {}

-- Returns the chunk that holds a rank, and the rank's place in it.
local function chunkAt(c, rank)
  local place = (rank - 1) % CHUNK + 1
  if c.chunkBase ~= rank - place then
    local field = c.gen .. ':' .. (rank - place) / CHUNK
    chunks[field] = chunks[field] or split(get(ranks, field) or '', LIST)
    c.chunkBase, c.chunk = rank - place, chunks[field]
  end
  return c.chunk, place
end

-- Returns the key of the code at a rank, and its spelling if that differs.
local function codeAt(c, rank)
  local chunk, place = chunkAt(c, rank)
  local entry = chunk[place] or ''
  local at = find(entry, FIELD, 1, true)
  if at then return sub(entry, 1, at - 1), sub(entry, at + 1) end
  return entry, ''
end

-- Returns the allowance that a user has used in a campaign, and their latest rank there.
local function usage(entry, c)
  if not entry then return 0, '' end
  local used, latest = string.match(entry, c.pattern)
  return tonumber(used or 0), latest or ''
end
