std = 'lua51'
read_globals = {
  'redis', 'KEYS', 'ARGV',
  -- The separators, which the prologue in lua/link.go declares.
  'STEP', 'PART', 'LIST', 'FIELD',
}
max_line_length = 120

-- A generated decoder has its pattern on one line, and matches a long record in stretches that each set 'at' and 'stop'.
files['lua/*/gen/*.lua'] = { max_line_length = false, ignore = { '411/at', '411/stop' } }

-- The prologue declares this too. Only one module has reason to unload others.
files['lua/core/batch/isolation.lua'] = { globals = { 'loadedModules' } }
