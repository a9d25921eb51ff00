-- verify: does nothing. It is for a batch that only brings a position: see core/batch/notes.lua.
--
-- Arguments  none
-- Replies    ok | rewound

local function run()
  return 'ok'
end

return { run = run }
