-- Code generated from internal/schema. DO NOT EDIT.

return {
  coupons = KEYS[5],
  users = KEYS[6],
  receipts = KEYS[7],
  ranks = KEYS[8],
  index = KEYS[9],
  events = KEYS[10],
}
