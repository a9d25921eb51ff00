-- Code generated from internal/schema. DO NOT EDIT.

return {
  coupons = KEYS[8],
  users = KEYS[9],
  receipts = KEYS[10],
  ranks = KEYS[11],
  index = KEYS[12],
  events = KEYS[13],
  details = KEYS[14],
  reservations = KEYS[15],
}
