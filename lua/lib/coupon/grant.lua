-- Deciding a request for coupons, and recording the outcome.

local nowText = now .. ''
local events, eventCount = {}, 0

local function emit(kind, view)
  eventCount = eventCount + 1
  events[eventCount] = kind .. FIELD .. view
end

local function announce(kind, c)
  local view = campaignView(c)
  c.changed = true
  emit(kind, view)
  return OK .. view
end

-- Stores a changed coupon along with its event.
local function record(kind, r)
  put(coupons, r.key, encode(r, COUPON))
  r.campaign.changed = true
  emit(kind, couponView(r))
end

-- Applies a change, which may return a refusal, at most once for a receipt.
local function onceForCoupon(key, receipt, change)
  local r = coupon(key)
  if not r or r.state == 'u' then return NO_COUPON end
  receipt = receipt ~= '' and r.gen .. receipt or ''
  local first, refusal = recall(receipt)
  refusal = refusal or not first and change(r)
  if refusal then return refusal end
  if not first then remember(receipt, '') end
  return (first and 'replayed' or 'ok') .. PART .. couponView(r)
end

local function setCodeAt(c, rank, entry)
  local chunk, place = chunkAt(c, rank)
  chunk[place], chunk.changed = entry, true
end

-- Replaces a user's section for a campaign; with no latest rank, removes it.
local function setUsage(user, c, used, latest)
  local entry = string.gsub(get(users, user) or '', c.pattern, '')
  if latest ~= '' then entry = entry .. c.section .. used .. ':' .. latest end
  if entry == '' then drop(users, user) else put(users, user, entry) end
end

local function unissued(c, spelling, rank)
  return c.gen .. FIELD .. spelling .. FIELD .. FIELD .. FIELD .. 'u' .. FIELD .. rank
end

-- Counts a refusal for the operator's view. It takes no memory of its own.
local function turnAway(c, code)
  local counter = code == 'paused' and 'was_paused' or code
  c[counter], c.changed = c[counter] + 1, true
  return code .. PART .. PART .. c.name
end

local lists = {}

-- Returns the campaigns of a sorted list of names, or nil and a refusal.
local function campaignsNamed(names)
  local list = lists[names]
  if list then return list end
  list = split(names, LIST)
  for i = 1, #list do
    local c = campaign(list[i])
    if not c then return nil, unknown(list[i]) end
    list[i] = c
  end
  lists[names] = list
  return list
end

-- Returns the coupons granted under a receipt, or nil and perhaps a refusal.
-- A receipt is void once all its campaigns are deleted.
local function granted(receipt, names)
  local keys = receipt ~= '' and get(receipts, receipt)
  if not keys then return end
  keys, names = split(keys, LIST), split(names, LIST)
  local records, same, deleted = {}, #keys == #names, nil
  for i = 1, #keys do
    local r = coupon(keys[i])
    if r and r.receipt == receipt then
      records[#records + 1], same = r, same and r.campaign.name == names[i]
    else
      deleted = names[i]
    end
  end
  if #records == 0 then return end
  if not same then return nil, refuse('key_reused') end
  if deleted then return nil, refuse('not_found', 'deleted since this key was used', deleted) end
  return records
end

local function anyPending(records)
  for i = 1, #records do
    if records[i].state == 'p' then return true end
  end
  return false
end

local function couponViews(records)
  local views = {}
  for i = 1, #records do views[i] = couponView(records[i]) end
  return concat(views, PART)
end

-- Returns the code of what keeps a campaign from taking a request now, if anything does.
local function barrier(c, publicOnly)
  return publicOnly and c.public == 0 and 'forbidden' or c.closes > 0 and now >= c.closes and 'closed'
    or now < c.opens and 'not_open' or c.paused == 1 and 'paused'
end

-- Returns a refusal unless every campaign is taking requests now.
local function shut(list, publicOnly)
  for i = 1, #list do
    local c = list[i]
    local code = barrier(c, publicOnly)
    if code == 'forbidden' then return refuse(code, 'not public', c.name) end
    if code == 'not_open' then return turnAway(c, code) .. PART .. digits(c.opens) .. FIELD .. nowText end
    if code then return turnAway(c, code) end
  end
end

local function soldOut(c)
  return c.issued - c.restocked >= c.stock
end

-- Gives a user the campaign's next rank. Returns the coupon's key and view.
local function mint(c, user, receipt, key, state)
  local rank, spelling = c.issued + 1, ''
  if c.pool == 1 then
    key, spelling = codeAt(c, rank)
  else
    while get(coupons, key) do key = key .. 'X' end
    setCodeAt(c, rank, key)
  end
  c.issued, c.changed = rank, true
  rank = digits(rank)

  local entry, previous = get(users, user), ''
  if entry then
    local used
    used, previous = usage(entry, c)
    setUsage(user, c, used + 1, rank)
  else
    put(users, user, c.section .. '1:' .. rank)
  end

  local core = state .. FIELD .. rank .. FIELD .. nowText .. FIELD .. user
  put(coupons, key, c.gen .. FIELD .. spelling .. FIELD .. previous .. FIELD .. receipt .. FIELD .. core)
  local view = c.name .. FIELD .. (spelling ~= '' and spelling or key) .. FIELD .. core
  if state == 'i' then
    emit('i', view)
  else
    c.pending = c.pending + 1
    atCommit('ZADD', INDEX, 0, pendingEntry({ gen = c.gen, rank = rank }))
  end
  return key, view
end

-- Grants one coupon from each campaign, or none. Returns the reply and, on success, the keys.
local function grant(list, user, receipt, codes, state)
  local entry = get(users, user)
  for i = 1, entry and #list or 0 do
    local c = list[i]
    if c.limit > 0 and usage(entry, c) >= c.limit then return turnAway(c, 'limit_reached') end
  end
  for i = 1, #list do
    local c = list[i]
    if soldOut(c) then return turnAway(c, 'sold_out') end
  end
  if full then return FULL end

  local keys, views
  if #list == 1 then
    keys, views = mint(list[1], user, receipt, codes, state)
  else
    keys, views = split(codes, LIST), {}
    for i = 1, #list do keys[i], views[i] = mint(list[i], user, receipt, keys[i], state) end
    keys, views = concat(keys, LIST), concat(views, PART)
  end
  if receipt ~= '' then put(receipts, receipt, keys) end
  return OK .. views, keys
end

-- Answers a request whose turn has come, as grant does.
local function serve(list, names, user, receipt, codes, state)
  local records, reused = granted(receipt, names)
  if reused then return reused end
  if not records then return grant(list, user, receipt, codes, state or 'i') end
  if anyPending(records) then
    return refuse('conflict', 'the coupon of this key is pending; complete it with IssueWith or revoke it')
  end
  return 'replayed' .. PART .. couponViews(records)
end
