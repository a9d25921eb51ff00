-- Code generated from internal/schema. DO NOT EDIT.

return {
  bodies = KEYS[5],
  states = KEYS[6],
  index = KEYS[7],
  deadlines = KEYS[8],
  receipts = KEYS[9],
}
