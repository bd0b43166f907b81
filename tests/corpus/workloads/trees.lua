-- lua trees.lua SIZE: builds trees of tables, and sorts and rewrites strings.
local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function count(node)
  return node[1] and 1 + count(node[1]) + count(node[2]) or 1
end

for round = 1, 6 * tonumber(arg[1]) do
  local words = {}
  for i = 1, 3000 do words[i] = string.format("w%d-%d", i * 7919 % 5003, round) end
  table.sort(words)
  local text = table.concat(words, " "):gsub("w(%d+)", function(digits) return digits:reverse() end)
  print(count(tree(13)), #text, text:sub(1, 20))
end
