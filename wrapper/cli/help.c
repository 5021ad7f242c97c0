#include "cli/help.h"

#include <string.h>

#include "cli/options.h"
#include "facts/hazard.h"

enum { WIDTH = 80, INDENT = 6 };

static const char usage[] =
	"Usage:\n"
	"  boltguard BOLT-ARGS...            do what llvm-bolt would; rescue it if it fails\n"
	"  boltguard verify INPUT OUTPUT     compare a binary with what BOLT made of it\n"
	"  boltguard inspect BINARY [BOLT-ARGS...]   facts and hazards, without a BOLT run\n"
	"  boltguard bisect BOLT-ARGS...     find every cause; write no binary\n"
	"  boltguard bisect -- COMMAND...    find the flags that crash clang, llc, opt or lld\n"
	"  boltguard check BOLT-ARGS...      for CI: is this BOLT run healthy?\n"
	"  boltguard explain [LOG]           read a crash log, from a file or standard input\n"
	"  boltguard help [hazards]\n"
	"  boltguard version\n"
	"\n"
	"Options stand anywhere on the command line, or in BOLTGUARD_NAME; the flag wins.\n"
	"A TIME is seconds, or carries s, m or h. A SIZE is bytes, or carries K, M or G.\n\n";

static void add_wrapped(GString *text, const char *paragraph)
{
	g_auto(GStrv) words = g_strsplit(paragraph, " ", -1);
	size_t column = WIDTH;
	for (char **word = words; *word; word++) {
		if (column + strlen(*word) >= WIDTH) {
			g_string_append_printf(text, "\n%*s", INDENT - 1, "");
			column = INDENT;
		}
		g_string_append_printf(text, " %s", *word);
		column += strlen(*word) + 1;
	}
	g_string_append_c(text, '\n');
}

static void option_as_text(GString *text, const Option *option)
{
	g_autofree char *paragraph =
		g_strdup_printf("%s Default: %s.", option->meaning, option->preset);
	g_string_append_printf(text, "  --guard-%s=%s", option->name, option->value);
	add_wrapped(text, paragraph);
}

static void option_as_markdown(GString *text, const Option *option)
{
	g_autofree char *value = text_replace(option->value, "|", "\\|");
	g_string_append_printf(text, "| `--guard-%s=%s` | %s | %s |\n", option->name, value,
			       option->meaning, option->preset);
}

static void option_as_roff(GString *text, const Option *option)
{
	g_autofree char *variable = option_variable(option);
	g_autofree char *breakable = text_replace(option->value, ",", ",\\:");
	g_autofree char *entry =
		g_strdup_printf(".TP\n.BI --guard-%s= %s\n%s Default: %s. Variable:\n.BR %s .\n",
				option->name, breakable, option->meaning, option->preset, variable);
	g_autofree char *escaped = text_replace(entry, "-", "\\-");
	g_string_append(text, escaped);
}

static void hazard_as_text(GString *text, const Hazard *hazard)
{
	g_autofree char *url = hazard_url(hazard);
	g_autofree char *paragraph = g_strjoin(" ", hazard->cause, hazard->remedy, url, NULL);
	g_string_append_printf(text, "  %s (%s)", hazard->id, level_id(hazard->level));
	add_wrapped(text, paragraph);
}

static void hazard_as_markdown(GString *text, const Hazard *hazard)
{
	g_autofree char *url = hazard_url(hazard);
	g_autofree char *link =
		url ? g_strdup_printf("[%s](%s)", hazard->upstream, url) : g_strdup("");
	g_string_append_printf(text, "| `%s` | %s | %s | %s | %s |\n", hazard->id,
			       level_id(hazard->level), hazard->cause, hazard->remedy, link);
}

static void defect_as_markdown(GString *text, const DefectTraits *kind)
{
	static const char *const levels[] = {"error", "error or warning", "warning", "advisory"};
	g_autofree char *mend = kind->mend ? g_strdup_printf("`%s`", kind->mend) : g_strdup("");
	g_string_append_printf(text, "| `%s` | `%s` | %s | %s | %s | %s |\n", kind->id, kind->check,
			       levels[kind->severity], kind->meaning, kind->cause, mend);
}

static const struct {
	const char *name, *heading;
	void (*add_option)(GString *text, const Option *option);
	void (*add_hazard)(GString *text, const Hazard *hazard);
	void (*add_defect)(GString *text, const DefectTraits *kind);
} topics[] = {
	{NULL, usage, .add_option = option_as_text},
	{"hazards", "", .add_hazard = hazard_as_text},
	{"options.md", "| Option | Meaning | Default |\n|---|---|---|\n",
	 .add_option = option_as_markdown},
	{"options.roff", "", .add_option = option_as_roff},
	{"hazards.md", "| Id | Level | Cause | Remedy | Report |\n|---|---|---|---|---|\n",
	 .add_hazard = hazard_as_markdown},
	{"defects.md",
	 "| Kind | Check | Level | Meaning | Usual cause | Mend |\n|---|---|---|---|---|---|\n",
	 .add_defect = defect_as_markdown},
};

char *help_text(const char *topic)
{
	size_t option_count = 0, hazard_count = 0;
	const Option *options = option_table(&option_count);
	const Hazard *hazards = hazard_table(&hazard_count);
	for (size_t t = 0; t < G_N_ELEMENTS(topics); t++) {
		if (g_strcmp0(topics[t].name, topic) != 0)
			continue;
		GString *text = g_string_new(topics[t].heading);
		for (size_t i = 0; topics[t].add_option && i < option_count; i++)
			topics[t].add_option(text, &options[i]);
		for (size_t i = 0; topics[t].add_hazard && i < hazard_count; i++)
			topics[t].add_hazard(text, &hazards[i]);
		for (DefectKind kind = DEFECT_NONE + 1;
		     topics[t].add_defect && kind < DEFECT_KIND_COUNT; kind++)
			topics[t].add_defect(text, defect_traits(kind));
		return g_string_free(text, FALSE);
	}
	return NULL;
}
