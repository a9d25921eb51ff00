-- ticket: reads one ticket.
--
-- Arguments  tidyFirst, to reply 'again' if its claim may have lapsed; prefix and number, of the id
-- Replies    ok, then the ticket | again | not_found | invalid

local lapsed = require 'ticket.claims.lapsed'
local reply = require 'core.store.reply'
local tickets = require 'ticket.store.tickets'

local function run(args)
  local ticket, notFound = tickets.findById(args.prefix, args.number)
  if not ticket then return notFound end
  if args.tidyFirst and ticket.state == 'c' and lapsed.any() then return reply.AGAIN end
  return reply.OK .. tickets.view(ticket)
end

return { run = run }
