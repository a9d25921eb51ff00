-- Removing what deleted campaigns leave behind, a little in each batch.
-- meta.trash lists them as '<gen>:<codes left>'.

local function deadCampaign(gen)
  return { gen = gen, pattern = ',' .. gen .. ':(%d+):(%d+)' }
end

local function reapCode(dead, rank)
  local key = codeAt(dead, rank)
  setCodeAt(dead, rank, nil)
  local text = get(coupons, key)
  local r = text and decode(text, COUPON)
  -- A live campaign may have imported the code since.
  if not r or r.gen ~= dead.gen then return end
  drop(coupons, key)
  return r
end

local function unindex(r)
  if r.state == 'u' then return end
  setUsage(r.user, deadCampaign(r.gen), 0, '')
  if r.state == 'p' then atCommit('ZREM', INDEX, pendingEntry(r)) end
  local keys = r.receipt ~= '' and get(receipts, r.receipt)
  if not keys then return end
  for _, key in ipairs(split(keys, LIST)) do
    local other = coupon(key)
    if other and other.receipt == r.receipt then return end
  end
  drop(receipts, r.receipt)
end

-- Removes up to 'limit' codes. Returns whether anything is left.
local function reap(limit)
  local m = meta()
  local trash = split(m.trash, LIST)
  if #trash == 0 then return false end
  local gen, left = string.match(trash[1], '(%d+):(%d+)')
  local dead = deadCampaign(gen)
  left = tonumber(left)
  local stop = math.max(left - limit, 0)
  for rank = left, stop + 1, -1 do want(coupons, (codeAt(dead, rank))) end
  for rank = left, stop + 1, -1 do
    local r = reapCode(dead, rank)
    if r then unindex(r) end
  end
  advance({ gen })
  if stop == 0 and lineOf(gen).length == 0 then table.remove(trash, 1) else trash[1] = gen .. ':' .. stop end
  m.trash, m.changed = concat(trash, LIST), true
  return #trash > 0
end
