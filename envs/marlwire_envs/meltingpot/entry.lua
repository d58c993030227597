-- Loads an unmodified Melting Pot level from the folder in the setting `substrateLevel`.

local function before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  return (type(a) == 'string' or type(a) == 'number') and a < b
end

local function numbered(t)
  for key in next, t do
    if type(key) ~= 'number' then return false end
  end
  return true
end

-- Lua's own order of string keys differs from one state to the next, and the order of updates follows it.
-- Sorting them makes a seed repeat.
function pairs(t)
  if numbered(t) then return next, t, nil end
  local keys, i = {}, 0
  for key in next, t do keys[#keys + 1] = key end
  table.sort(keys, before)
  return function()
    while i < #keys do
      i = i + 1
      local value = rawget(t, keys[i])
      if value ~= nil then return keys[i], value end
    end
  end
end

-- Most of a reset would go on formatting the whole world for debug messages that are never printed.
require('common.helpers').tostring = tostring
-- Some levels warn about their own maps, at every reset.
require('common.log').setLogLevel('ERROR')

local api = {}

function api:init(settings)
  local folder = settings.substrateLevel
  settings.substrateLevel = nil
  package.path = folder .. '/?.lua;' .. package.path
  local level = dofile(folder .. '/init.lua')
  for name, member in next, level do
    if type(member) == 'function' then
      api[name] = function(_, ...) return member(level, ...) end
    end
  end
  return level:init(settings)
end

return api
