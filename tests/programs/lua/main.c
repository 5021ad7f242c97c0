#include <lauxlib.h>
#include <lualib.h>

static const char script[] =
	"local words = {}\n"
	"for i = 1, 4000 do words[i] = ('w%04d'):format(i * 7919 % 4001) end\n"
	"table.sort(words)\n"
	"local text = table.concat(words, ' ')\n"
	"print(#text, select(2, text:gsub('w0%d5', string.upper)))\n"
	"local next_square = coroutine.wrap(function() for i = 1, 500 do coroutine.yield(i * i) "
	"end end)\n"
	"local sum = 0; for _ = 1, 500 do sum = sum + math.sqrt(next_square()) end; print(sum)\n"
	"for i = 1, 50 do assert(not pcall(error, {i})) end\n"
	"print(setmetatable({}, {__index = function(_, key) return key .. '!' end}).done)\n";

int main(void)
{
	lua_State *lua = luaL_newstate();
	luaL_openlibs(lua);
	int failed = luaL_dostring(lua, script);
	lua_close(lua);
	return failed;
}
