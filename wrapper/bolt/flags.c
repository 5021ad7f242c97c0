#include "bolt/flags.h"

#include <string.h>

enum {
	VALUE = TAKES_VALUE,
	LIST = TAKES_VALUE | IS_LIST,
	INPUT = TAKES_VALUE | READS_FILE,
	OUTPUT = TAKES_VALUE | WRITES_FILE | FIXED,
};

/* Options of clang, llc, opt and lld that take the next word or write a file. */
static const FlagInfo tool_flags[] = {
	{"B", LIST, NULL},
	{"D", LIST, NULL},
	{"E", FIXED, NULL},
	{"I", LIST, NULL},
	{"L", LIST, NULL},
	{"MF", OUTPUT, NULL},
	{"MJ", OUTPUT, NULL},
	{"MQ", LIST, NULL},
	{"MT", LIST, NULL},
	{"Map", OUTPUT, NULL},
	{"S", FIXED, NULL},
	{"T", INPUT | IS_LIST, NULL},
	{"U", LIST, NULL},
	{"Xassembler", LIST, NULL},
	{"Xclang", LIST, NULL},
	{"Xlinker", LIST, NULL},
	{"Xpreprocessor", LIST, NULL},
	{"arch", LIST, NULL},
	{"c", FIXED, NULL},
	{"cc1", FIXED, NULL},
	{"dependency-file", OUTPUT, NULL},
	{"dynamic-linker", VALUE, NULL},
	{"e", VALUE, NULL},
	{"fcrash-diagnostics-dir", OUTPUT, NULL},
	{"flavor", VALUE | FIXED, NULL},
	{"foptimization-record-file", OUTPUT, NULL},
	{"idirafter", LIST, NULL},
	{"imacros", INPUT | IS_LIST, NULL},
	{"include", INPUT | IS_LIST, NULL},
	{"iquote", LIST, NULL},
	{"isysroot", VALUE, NULL},
	{"isystem", LIST, NULL},
	{"l", LIST, NULL},
	{"load", LIST, NULL},
	{"load-pass-plugin", LIST, NULL},
	{"m", VALUE, NULL},
	{"main-file-name", VALUE, NULL},
	{"march", VALUE, NULL},
	{"mattr", LIST, NULL},
	{"mcpu", VALUE, NULL},
	{"mllvm", LIST, NULL},
	{"mtriple", VALUE, NULL},
	{"o", VALUE | FIXED, NULL},
	{"pass-remarks-output", OUTPUT, NULL},
	{"passes", VALUE, NULL},
	{"plugin", LIST, NULL},
	{"reproduce", OUTPUT, NULL},
	{"rpath", LIST, NULL},
	{"save-temps", LITTERS | FIXED, NULL},
	{"script", INPUT | IS_LIST, NULL},
	{"serialize-diagnostics", OUTPUT, NULL},
	{"soname", VALUE, NULL},
	{"split-dwarf-output", OUTPUT, NULL},
	{"sysroot", VALUE, NULL},
	{"target", VALUE, NULL},
	{"triple", VALUE, NULL},
	{"u", LIST, NULL},
	{"version-script", INPUT | IS_LIST, NULL},
	{"x", LIST | FIXED, NULL},
	{"z", LIST, NULL},
};

const FlagInfo *tool_flag_info(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tool_flags); i++)
		if (g_str_equal(tool_flags[i].name, name))
			return &tool_flags[i];
	return NULL;
}

char *flag_normalize(const char *flag)
{
	char *normal = g_strdup(flag + strspn(flag, "-"));
	char *separator = strpbrk(normal, "= ");
	if (separator)
		*separator = '=';
	return normal;
}
