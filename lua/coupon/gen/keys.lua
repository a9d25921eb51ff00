-- Code generated from internal/schema. DO NOT EDIT.

return {
  coupons = KEYS[7],
  users = KEYS[8],
  receipts = KEYS[9],
  ranks = KEYS[10],
  index = KEYS[11],
  events = KEYS[12],
  details = KEYS[13],
  reservations = KEYS[14],
}
