#include "analysis/reduce/aliases.h"

#include "support/text.h"

#define SUFFIXES                                                                                   \
	"(?:\\.(?:cold|warm|part|isra|constprop|lto_priv|llvm|__uniq|__part|localalias|\\d+)|"     \
	"\\$(?:plt|got|thunk))*"
/* Mapping symbols, and an assembler's numbered labels. */
#define MARK "\\$[xd].*|\\.L[a-zA-Z_.]{0,9}[\\d_]* ?"

struct Aliases {
	Selection *selection;
	GHashTable *stems;
	GStringChunk *texts;
	GRegex *symbol;
	unsigned count;
};

Aliases *aliases_new(Selection *selection)
{
	Aliases aliases = {selection,
			   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
			   g_string_chunk_new(1 << 12),
			   g_regex_new("^(?!(?:" MARK ")$)(\\.L)?(.+?)(" SUFFIXES ")(?:@.*)?$",
				       G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL),
			   0};
	return g_memdup2(&aliases, sizeof aliases);
}

void aliases_free(Aliases *aliases)
{
	g_hash_table_unref(aliases->stems);
	g_string_chunk_free(aliases->texts);
	g_regex_unref(aliases->symbol);
	g_free(aliases);
}

static const char *alias_of_stem(Aliases *aliases, const char *stem, const char *kind)
{
	if (!g_hash_table_contains(aliases->stems, stem))
		g_hash_table_insert(aliases->stems, g_strdup(stem),
				    selection_keeps(aliases->selection, RANK_REST)
					    ? g_strdup(stem)
					    : g_strdup_printf("%s_%u", kind, ++aliases->count));
	return g_hash_table_lookup(aliases->stems, stem);
}

static const char *hold(const Aliases *aliases, char *text)
{
	g_autofree char *taken = text;
	return g_string_chunk_insert(aliases->texts, taken);
}

const char *alias_of_symbol(Aliases *aliases, const ElfSymbol *entry)
{
	int type = GELF_ST_TYPE(entry->symbol.st_info);
	g_autoptr(GMatchInfo) match = NULL;
	if (type == STT_FILE)
		return alias_of_text(aliases, entry->name);
	if (!aliases->selection || !g_regex_match(aliases->symbol, entry->name, 0, &match))
		return entry->name;
	g_auto(GStrv) parts = g_match_info_fetch_all(match);
	const char *stem = alias_of_stem(
		aliases, parts[2], type == STT_FUNC || type == STT_GNU_IFUNC ? "func" : "sym");
	return hold(aliases, g_strconcat(parts[1], stem, parts[3], NULL));
}

const char *alias_of_text(Aliases *aliases, const char *text)
{
	if (!aliases->selection)
		return text;
	g_auto(GStrv) parts = g_strsplit(text, "/", -1);
	for (char **part = parts; *part; part++)
		if ((*part)[strspn(*part, ".")])
			text_set(part, alias_of_stem(aliases, *part, "name"));
	return hold(aliases, g_strjoinv("/", parts));
}

bool section_name_is_standard(const char *name)
{
	return text_matches(
		name,
		"^(?:\\.rela)?(?:|\\.(?:text(?:\\.(?:cold|hot|unlikely|startup|exit|split))?|init|"
		"fini|i?plt(?:\\.got|\\.sec)?|got(?:\\.plt)?|l?(?:rodata|data|bss)|"
		"data\\.rel\\.ro|[st](?:data|bss)|(?:preinit|init|fini)_array|interp|dyn|"
		"dynamic|dynsym|dynstr|relr\\.dyn|relro_padding|(?:gnu\\.)?hash|"
		"gnu\\.version(?:_[rd])?|eh_frame(?:_hdr)?|gcc_except_table|tm_clone_table|"
		"note\\.(?:ABI-tag|gnu\\.property|gnu\\.build-id)|comment|riscv\\.attributes|"
		"debug_[a-z_]+|gdb_index|symtab|strtab|shstrtab))$");
}

const char *alias_of_section(Aliases *aliases, const char *name)
{
	if (!aliases->selection || section_name_is_standard(name))
		return name;
	const char *prefix = g_str_has_prefix(name, ".rela") ? ".rela" : "";
	return hold(aliases,
		    g_strconcat(prefix, alias_of_stem(aliases, name + strlen(prefix), ".section"),
				NULL));
}

bool name_is_made_up(const char *name)
{
	return text_matches(name, "^(?:" MARK "|(?:(?:\\.L|\\.rela)?(?:func|sym|name|\\.section)_"
				  "\\d+" SUFFIXES "|[./])*)$");
}
