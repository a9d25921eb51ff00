-- Code generated from internal/schema. DO NOT EDIT.

return {
  bodies = KEYS[8],
  states = KEYS[9],
  index = KEYS[10],
  deadlines = KEYS[11],
  receipts = KEYS[12],
  groups = KEYS[13],
}
