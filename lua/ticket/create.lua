-- create: takes the next number and records its ticket, in one write.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  state; queue; parent; labels; payload; fingerprint or ''; the digests of the
--            idempotency key and of the request, or '' and ''
-- Replies    ok or replayed, then 1 if the request made the ticket or 0 if its fingerprint was
--            known, then the ticket | not_found | key_reused | invalid | conflict | unavailable

function prefetch.create(_, _, _, _, _, fingerprint, key)
  if fingerprint ~= '' then want(receipts, 'f' .. fingerprint) end
  if key ~= '' then
    want(receipts, key)
    want(temporary, 'r' .. key)
  end
end

local function existing(word, made, number)
  local t = ticketOf(number)
  return t and word .. PART .. made .. PART .. ticketView(t) or refuse('not_found', 'the ticket of this key has been purged')
end

define('create', 8, function(state, queue, parent, labels, payload, fingerprint, key, request)
  local s = sequence()
  if not s then return NO_SEQUENCE end
  if key ~= '' then
    -- A request that only found a ticket has a 24-hour receipt, as purging could not find it.
    local lasting = get(receipts, key)
    local receipt = lasting or get(temporary, 'r' .. key)
    if receipt and sub(receipt, 1, #request) ~= request then return refuse('key_reused') end
    if receipt then return existing('replayed', lasting and 1 or 0, sub(receipt, #request + 1)) end
  end
  local known = fingerprint ~= '' and get(receipts, 'f' .. fingerprint)
  if known then
    remember(key ~= '' and key .. FIELD .. request or '', known)
    return existing('ok', 0, known)
  end
  if s.next > MAX_NUMBER then return refuse('conflict', 'the sequence has no numbers left') end
  local refusal = full and FULL or admitQueue(s, queue)
  if refusal then return refusal end

  local number = digits(s.next)
  s.next, s.changed = s.next + 1, true
  if key ~= '' then put(receipts, key, request .. number) end
  if fingerprint ~= '' then put(receipts, 'f' .. fingerprint, number) end
  local body = FIELD .. key .. FIELD .. fingerprint .. FIELD .. nowText .. FIELD .. parent .. FIELD .. labels .. FIELD .. payload
  insert(number, state, queue, '0', nowText, '', body, parent, labels)
  -- The caller knows the rest.
  return OK .. '1' .. PART .. s.prefix .. FIELD .. number .. FIELD .. FIELD .. nowText
end)
