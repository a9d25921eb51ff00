-- owned: lists a user's coupons, newest campaign first and newest coupon first within it.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  user; the gen to start at, or ''; the rank to start at; the most to return;
--            1 for public campaigns only
-- Replies    ok, then the next cursor or '', then the coupons

define('owned', 5, function(user, fromGen, fromRank, limit, publicOnly)
  local entry, gens, parts = get(users, user) or '', {}, { '' }
  for gen in string.gmatch(entry, ',(%d+):') do
    if fromGen == '' or tonumber(gen) <= tonumber(fromGen) then gens[#gens + 1] = tonumber(gen) end
  end
  table.sort(gens)
  for i = #gens, 1, -1 do
    local c = campaignOf(gens[i] .. '')
    if c and (publicOnly == '0' or c.public == 1) then
      local rank = c.gen == fromGen and fromRank or select(2, usage(entry, c))
      while rank ~= '' do
        local r = coupon((codeAt(c, tonumber(rank))))
        -- A forged cursor must not lead to another user's coupons.
        if not r or r.user ~= user then break end
        if #parts > tonumber(limit) then
          parts[1] = c.gen .. '.' .. rank
          return OK .. concat(parts, PART)
        end
        parts[#parts + 1], rank = couponView(r), r.previous
      end
    end
  end
  return OK .. concat(parts, PART)
end)
