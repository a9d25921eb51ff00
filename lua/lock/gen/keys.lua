-- Code generated from internal/schema. DO NOT EDIT.

return {
  queue = KEYS[5],
  deadlines = KEYS[6],
}
