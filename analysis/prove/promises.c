#include "analysis/prove/promises.h"

#include <string.h>

void promises_add(Callee *callee, RegisterSet saved)
{
	static const char *const ending[] = {"abort",
					     "exit",
					     "_exit",
					     "_Exit",
					     "quick_exit",
					     "pthread_exit",
					     "thrd_exit",
					     "longjmp",
					     "_longjmp",
					     "siglongjmp",
					     "__longjmp_chk",
					     "err",
					     "errx",
					     "verr",
					     "verrx",
					     "__assert_fail",
					     "__stack_chk_fail",
					     "__chk_fail",
					     "_Unwind_Resume",
					     "__cxa_throw",
					     "__cxa_rethrow",
					     "__cxa_bad_cast",
					     "__cxa_bad_typeid",
					     "__cxa_throw_bad_array_new_length",
					     "_ZSt9terminatev",
					     NULL};
	static const char *const repeating[] = {"setjmp",      "_setjmp",    "sigsetjmp",
						"__sigsetjmp", "getcontext", "swapcontext",
						"vfork",       NULL};
	if (!callee->name)
		return;
	if (g_strv_contains(repeating, callee->name)) {
		callee->returns_twice = true;
		/* It gives each back. */
		callee->reads &= ~saved;
		callee->uses &= ~saved;
	}
	if (!callee->is_known &&
	    (!g_str_has_prefix(callee->name, "_Z") || g_str_has_prefix(callee->name, "_Zd")))
		callee->throwing = THROWS_SELDOM;
	if (g_str_equal(callee->name, "__cxa_throw") ||
	    g_str_equal(callee->name, "__cxa_rethrow") ||
	    (g_str_has_prefix(callee->name, "_ZSt") && strstr(callee->name, "__throw_")))
		callee->throwing = THROWS_ON_SOME_PATH;
	if (!callee->is_known)
		callee->may_return = !g_strv_contains(ending, callee->name) &&
				     !(g_str_has_prefix(callee->name, "_ZSt") &&
				       strstr(callee->name, "__throw_"));
}
