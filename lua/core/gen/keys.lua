-- Code generated from internal/schema. DO NOT EDIT.

return {
  batch = KEYS[1],
  main = KEYS[2],
  temporary = KEYS[3],
  sweep = KEYS[4],
  timers = KEYS[5],
  wakes = KEYS[6],
  history = KEYS[7],
  FORMAT = '3', -- of what they hold
}
