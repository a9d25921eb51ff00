-- finished: tells which of some tickets have finished or are gone, for the long polls of a process.
--
-- Arguments  numbers
-- Replies    ok, then a changes view

local changes_view = require 'core.gen.changes_view'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local lapsed = require 'ticket.claims.lapsed'
local reply = require 'core.store.reply'

-- The state is a record's fourth field. Decoding them all would take several times as long.
local UNFINISHED = '^' .. string.rep('[^' .. FIELD .. ']*' .. FIELD, 3) .. '[wctb]'

local function run(args)
  local finished = {}
  hash.fetch(hashes.states, args.numbers, 1, #args.numbers)
  for _, number in ipairs(args.numbers) do
    if not string.find(hash.get(hashes.states, number) or '', UNFINISHED) then finished[#finished + 1] = number end
  end
  return reply.OK .. changes_view.encode(0, false, lapsed.any(), false, finished)
end

return { run = run }
