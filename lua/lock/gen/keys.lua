-- Code generated from internal/schema. DO NOT EDIT.

return {
  queue = KEYS[8],
  deadlines = KEYS[9],
}
