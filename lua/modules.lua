-- Redis runs a script from its top each time, and making a function costs about as much as calling it. So a part that not
-- every batch needs is a module, whose code runs when it is first used. Script.java wraps each in a function.
-- Keys, arguments, reply: none.

local modules, loaded = {}, {}

local function use(name)
  local module = loaded[name]
  if not module then
    module = modules[name]()
    loaded[name] = module
  end
  return module
end
