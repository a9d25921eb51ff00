-- Code generated from internal/schema. DO NOT EDIT.

return {
  bodies = KEYS[7],
  states = KEYS[8],
  index = KEYS[9],
  deadlines = KEYS[10],
  receipts = KEYS[11],
  groups = KEYS[12],
}
