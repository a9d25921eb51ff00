-- Code generated from internal/schema. DO NOT EDIT.

return {
  queue = KEYS[7],
  deadlines = KEYS[8],
}
