-- What happens around the steps of every coupon batch.

local prefetch = {}

local function begin()
  sweepTemporary()
  if meta().trash ~= '' then reap(CHUNK) end
end

local function finish()
  local m = meta()
  if eventCount > 0 then
    m.events, m.changed = m.events + eventCount, true
    call('XADD', EVENTS, m.events .. '-0', 'at', nowText, 'events', concat(events, PART))
  end
  if m.changed then put(main, 'meta', encode(m, META)) end
  for name, c in pairs(campaigns) do
    if c and c.changed then put(main, 'c' .. name, encode(c, CAMPAIGN)) end
  end
  for field, chunk in pairs(chunks) do
    if chunk.changed then
      if #chunk > 0 then put(ranks, field, concat(chunk, LIST)) else drop(ranks, field) end
    end
  end
  saveLines()
  saveTemporary()
end
