-- create: takes the next number and records its ticket, in one commit.
--
-- Arguments  state; queue; parent; labels; payload, and then the trace parent as a further field if there
--            is one, as the body record has them; fingerprint, or ''; key and request, the digests
--            of the idempotency key and of the request, or '' and ''; life, the ms that an expiring
--            receipt need last, or 0 for the usual; hold, the hold input, or ''
-- Replies    brief, for a new ticket with no hold | ok or replayed, then 1 if this request made the ticket
--            or 0 if its fingerprint was known, then the ticket
--            | not_found | key_reused | invalid | conflict | unavailable

local brief = require('ticket.gen.brief_view').encode
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local insert = require('ticket.lifecycle.insert').insert
local newBody = require('ticket.gen.body_record').new
local newState = require('ticket.gen.state_record').new
local queues = require 'ticket.store.queues'
local sequence = require 'ticket.store.sequence'
local temporaryKey = require('core.gen.keys').temporary
local text = require 'core.store.text'

local MAX_NUMBER = 999999999999

-- A request that made a ticket has a receipt that lasts as long as the ticket. One that only
-- found a ticket by its fingerprint has an expiring one, as purging that ticket could not find it.
-- Most sequences have no expiring field at all, and one look saves a look for each key.
local lasting = hashes.receipts
local mayHaveExpiring = redis.call('HLEN', temporaryKey) > 0

-- Only a refusal needs that module, so a ticket that is simply created does not load it.
local function refuse(code, message)
  return require('core.store.reply').refuse(code, message)
end

local function holdOf(args)
  return require('ticket.gen.hold_input').decode(args.hold)
end

local function prefetch(args)
  local group = args.hold ~= '' and holdOf(args).group or ''
  if group ~= '' then require('ticket.lifecycle.groups').want(group) end
  if args.fingerprint ~= '' then hash.want(lasting, 'f' .. args.fingerprint) end
  if args.key ~= '' then
    hash.want(lasting, args.key)
    if mayHaveExpiring then require('core.idempotency.receipts').want(args.key) end
  end
end

local function receiptOf(args)
  if args.key == '' then return '' end
  local receipt = args.key .. FIELD .. args.request
  if args.life == '0' then return receipt end
  return receipt .. FIELD .. args.life
end

local function existing(word, made, number)
  local tickets = require 'ticket.store.tickets'
  local ticket = tickets.find(number)
  if not ticket then return refuse('not_found', 'the ticket of this key has been purged') end
  return word .. PART .. made .. PART .. tickets.view(ticket)
end

-- Returns the reply to an earlier request with the same idempotency key, or nil if there was none.
local function replay(args)
  local stored = hash.get(lasting, args.key)
  if stored then
    if string.sub(stored, 1, #args.request) ~= args.request then return refuse('key_reused') end
    return existing('replayed', '1', string.sub(stored, #args.request + 1))
  end
  if not mayHaveExpiring then return nil end
  local number, reused = require('core.idempotency.receipts').recall(receiptOf(args))
  return number and existing('replayed', '0', number) or reused
end

local function enter(queue, number, args, body)
  args.attempts = '0'
  args.updatedAt = context.nowText
  args.result = ''
  args.failure = ''
  local hold = holdOf(args)
  args.group = hold.group
  args.notBefore = hold.delay > 0 and text.digits(context.now + hold.delay) or hold.notBefore
  require('ticket.lifecycle.enter').enter(queue, number, args, body)
  return existing('ok', '1', number)
end

local function run(args)
  local counters, noSequence = sequence.find()
  if not counters then return noSequence end
  local replayed = args.key ~= '' and (mayHaveExpiring or hash.get(lasting, args.key)) and replay(args)
  if replayed then return replayed end
  local known = args.fingerprint ~= '' and hash.get(lasting, 'f' .. args.fingerprint)
  if known then
    require('core.idempotency.receipts').remember(receiptOf(args), known)
    mayHaveExpiring = true
    return existing('ok', '0', known)
  end

  if counters.next > MAX_NUMBER then return refuse('conflict', 'the sequence has no numbers left') end
  if guard.full then return require('core.store.reply').FULL end
  local queue = queues.named(args.queue)
  local refusal = not queue.listed and queues.admit(queue)
  if refusal then return refusal end

  local number, now = text.digits(counters.next), context.nowText
  counters.next = counters.next + 1
  counters.changed = true
  if args.key ~= '' then hash.put(lasting, args.key, args.request .. number) end
  if args.fingerprint ~= '' then hash.put(lasting, 'f' .. args.fingerprint, number) end
  local body = newBody('', args.key, args.fingerprint, now, args.parent, args.labels, args.payload)
  if args.hold ~= '' then return enter(queue, number, args, body) end
  insert(queue, number, args, newState(args.state, args.queue, '0', '0', now, ''), body)
  return brief(counters.prefix, number, now, counters.width)
end

return { prefetch = prefetch, run = run }
