-- probe: checks an import's rows against the tickets that exist.
--
-- Arguments  numbers; digests, of their rows
-- Replies    ok, then the first number whose ticket did not come from that row, or 0

local body_record = require 'ticket.gen.body_record'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local reply = require 'core.store.reply'

local function run(args)
  for i, number in ipairs(args.numbers) do
    local body = hash.get(hashes.bodies, number)
    if body and body_record.decode(body).origin ~= args.digests[i] then return reply.OK .. number end
  end
  return reply.OK .. '0'
end

return { run = run }
