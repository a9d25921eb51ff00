-- recall, remember: a receipt for work that takes many steps, such as an import.
--
-- Keys       see lib/temporary.lua
-- Arguments  recall: the receipt. remember: the receipt, and the result
-- Replies    recall: ok | replayed, then the result | key_reused. remember: ok

define('recall', 1, function(receipt)
  local first, reused = recall(receipt)
  return reused or first and 'replayed' .. PART .. first or 'ok'
end)

define('remember', 2, function(receipt, result)
  local first, reused = recall(receipt)
  if not first and not reused then remember(receipt, result) end
  return 'ok'
end)
