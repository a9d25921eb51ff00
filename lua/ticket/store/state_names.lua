-- What the audit calls each state.

return { w = 'waiting', c = 'claimed', d = 'done', f = 'failed', x = 'cancelled', t = 'delayed', b = 'blocked' }
