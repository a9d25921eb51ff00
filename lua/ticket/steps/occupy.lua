-- occupy: lets one file at a time be imported, so that what it was checked against stays true until it
-- is written. The expiring field 'i' has that file's digest, and then the id of the run that is importing
-- it, or nothing more once several runs of the same file are.
--
-- Arguments  file, its digest; run, its id; ttl, for how long other files are kept out
-- Replies    ok | conflict (another file is being imported)

local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local reply = require 'core.store.reply'

local function run(args)
  local alone = args.file .. args.run
  local occupant = expiring.get('i') or alone
  if string.sub(occupant, 1, #args.file) ~= args.file then
    return reply.refuse('conflict', 'another file is being imported into this sequence; try again when it is done')
  end
  expiring.put('i', occupant == alone and alone or args.file, context.now + args.ttl)
  return 'ok'
end

return { run = run }
