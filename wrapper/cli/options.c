#include "cli/options.h"

#include <math.h>
#include <string.h>

#include "support/error.h"

#define PREFIX "guard-"

enum { MOST_JOBS = 256 };

static bool parse_text(const char *text, void *field)
{
	*(const char **)field = text;
	return true;
}

/* A positive number, times the factor of its suffix if it has one. */
static double parse_scaled(const char *text, const char *suffixes, const double *factors)
{
	char *end = NULL;
	double number = g_ascii_strtod(text, &end);
	if (!(number > 0) || !isfinite(number) || (*end && (end[1] || !strchr(suffixes, *end))))
		return 0;
	return *end ? number * factors[strchr(suffixes, *end) - suffixes] : number;
}

static bool parse_time(const char *text, void *field)
{
	return (*(double *)field = parse_scaled(text, "smh", (double[]){1, 60, 3600})) > 0;
}

static bool parse_size(const char *text, void *field)
{
	double bytes = parse_scaled(text, "KMG", (double[]){1 << 10, 1 << 20, 1 << 30});
	return (*(uint64_t *)field = (uint64_t)MIN(bytes, 1e18)) > 0;
}

static bool parse_jobs(const char *text, void *field)
{
	guint64 jobs = 0;
	bool valid = g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT64, &jobs, NULL);
	*(unsigned *)field = (unsigned)MIN(jobs, MOST_JOBS);
	return valid;
}

static bool parse_allow(const char *text, void *field)
{
	g_auto(GStrv) losses = g_strsplit(text, ",", -1);
	unsigned *allow = field;
	*allow = 0;
	for (char **loss = losses; *loss; loss++) {
		unsigned bit = allow_named(g_strstrip(*loss));
		if (!bit)
			return false;
		*allow |= bit;
	}
	return true;
}

static bool parse_effort(const char *text, void *quick)
{
	return (*(bool *)quick = g_str_equal(text, "quick")) || g_str_equal(text, "thorough");
}

static bool parse_off(const char *text, void *is_off)
{
	return (*(bool *)is_off = g_str_equal(text, "off")) || g_str_equal(text, "on");
}

static bool parse_verify(const char *text, void *field)
{
	VerifyLevel *level = field;
	for (*level = 0; *level <= VERIFY_STRICT; (*level)++)
		if (g_str_equal(text, verify_level_id(*level)))
			return true;
	*level = VERIFY_CODE;
	return false;
}

#define FIELD(name) offsetof(Settings, name)

/* clang-format off */
static const Option options[] = {
	{"bolt", "PATH", parse_text, FIELD(bolt),
	 "The real llvm-bolt.",
	 "llvm-bolt.real beside the link, else the first llvm-bolt on PATH that is not boltguard, else the newest llvm-bolt-N"},
	{"test", "COMMAND", parse_text, FIELD(test),
	 "Shell command that exits 0 on a good binary; {} is the candidate's path, quoted.", "none"},
	{"bench", "COMMAND", parse_text, FIELD(bench),
	 "Shell command to time on the input and on the published output; {} as for test.", "none"},
	{"verify", "basic|code|strict", parse_verify, FIELD(verify),
	 "Check an output's structure; also prove its code against the input; or also take the warnings that no mend cures for faults.", "code"},
	{"allow", "debug-info,demands,unoptimized,other-bolt,unproved,folded-addresses", parse_allow, FIELD(allow),
	 "Any of these. The first three are losses that you accept as a last resort; other-bolt lets another installed BOLT make the output; the last two are risks that you accept.", "none"},
	{"report", "FILE", parse_text, FIELD(report),
	 "Write the JSON report here; - is standard output, and %o the output's base name.", "none"},
	{"jobs", "N", parse_jobs, FIELD(jobs),
	 "Trials at once.", "what cores, free memory and make's jobserver hold; 8 with a launcher"},
	{"timeout", "TIME", parse_time, FIELD(timeout),
	 "Limit for one BOLT run.", "the first run is ended only on evidence; trials are scaled to runs already seen"},
	{"test-timeout", "TIME", parse_time, FIELD(test_timeout),
	 "Limit for one run of the test.", "on the input 1h, or timeout if that is set; on a candidate ten times what the input took; never under 10s"},
	{"memory", "SIZE", parse_size, FIELD(memory),
	 "Limit for the resident memory of one BOLT run.", "none for the first run; then 90% of the free memory and swap, or twice what a run has had"},
	{"effort", "quick|thorough", parse_effort, FIELD(quick),
	 "Stop at the first verified repair, or go on to the one that loses least.", "thorough"},
	{"budget", "TIME", parse_time, FIELD(budget),
	 "Limit for the whole search; then the best verified repair so far is used.", "none; the search has a limit counted in runs"},
	{"repair", "REPORT", parse_text, FIELD(repair),
	 "Apply the repair of an earlier report and search for nothing; %o as for report.", "none"},
	{"cache", "FOLDER|off", parse_text, FIELD(cache),
	 "Where repairs and journals of trials are remembered.", "$XDG_CACHE_HOME/boltguard"},
	{"knowledge", "on|off", parse_off, FIELD(blind),
	 "Whether known faults order the trials.", "on"},
	{"mend", "on|off", parse_off, FIELD(never_mends),
	 "Whether defects are mended, in the output or in a copy of an input.", "on"},
	{"baseline", "FILE", parse_text, FIELD(baseline),
	 "For check: an earlier report, whose faults are accepted.", "none"},
	{"junit", "FILE", parse_text, FIELD(junit),
	 "Write a JUnit XML report here; - and %o as for report.", "none"},
	{"bundle", "FILE", parse_text, FIELD(bundle),
	 "Write a reproducer for a bug report here (.tar.gz); %o as for report.", "none"},
	{"reduce", "on|off", parse_off, FIELD(never_reduces),
	 "Whether a bundle keeps only what its failure needs. Otherwise it holds your whole binary.", "on"},
	{"launcher", "COMMAND", parse_text, FIELD(launcher),
	 "Command prefix that runs a trial elsewhere, such as srun -n1.", "none"},
};
/* clang-format on */

const Option *option_table(size_t *count)
{
	*count = G_N_ELEMENTS(options);
	return options;
}

char *option_variable(const Option *option)
{
	g_autofree char *upper = g_strdelimit(g_ascii_strup(option->name, -1), "-", '_');
	return g_strconcat("BOLTGUARD_", upper, NULL);
}

static bool set(const Option *option, const char *source, const char *text, Settings *settings,
		GError **error)
{
	if (option->parse(text, (char *)settings + option->offset))
		return true;
	const char *form = option->parse == parse_time	 ? "a time such as 90, 30s, 5m or 2h"
			   : option->parse == parse_size ? "a size such as 512M or 16G"
			   : option->parse == parse_jobs ? "a number from 1 up"
							 : option->value;
	return fail(error, "%s cannot be '%s': it takes %s", source, text, form);
}

/* Edits that turn one name into the other; a swap of two letters is two. */
static size_t distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *row = g_new(size_t, length + 1);
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal + (*a != b[j - 1]);
			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

/* Notes the flag's value in `values`, by the option's place in the table. */
static bool take_flag(const char *flag, const char **values, GError **error)
{
	const char *equals = strchr(flag, '=');
	g_autofree char *name = g_strndup(flag, strcspn(flag, "="));
	const Option *nearest = options;
	for (const Option *option = options; option < options + G_N_ELEMENTS(options); option++)
		if (distance(name, option->name) < distance(name, nearest->name))
			nearest = option;
	if (!g_str_equal(name, nearest->name))
		return fail(error,
			    "unknown option --" PREFIX "%s; did you mean --" PREFIX "%s? "
			    "`boltguard help` lists the options",
			    name, nearest->name);
	if (!equals)
		return fail(error, "--" PREFIX "%s needs a value: write --" PREFIX "%s=%s", name,
			    name, nearest->value);
	values[nearest - options] = equals + 1;
	return true;
}

Strings *options_take(char **words, Settings *settings, GError **error)
{
	const char *flag_values[G_N_ELEMENTS(options)] = {0};
	g_autoptr(Strings) rest = strings_new();
	for (; *words; words++) {
		size_t dashes = strspn(*words, "-");
		if (!dashes || dashes > 2 || !g_str_has_prefix(*words + dashes, PREFIX))
			strings_add(rest, *words);
		else
			take_flag(*words + dashes + strlen(PREFIX), flag_values,
				  *error ? NULL : error);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		g_autofree char *source = flag_values[i]
						  ? g_strconcat("--" PREFIX, options[i].name, NULL)
						  : option_variable(&options[i]);
		const char *text = flag_values[i] ? flag_values[i] : g_getenv(source);
		/* An empty value is the default, so a flag can cancel a variable. */
		if (text && *text)
			set(&options[i], source, text, settings, *error ? NULL : error);
	}
	return g_steal_pointer(&rest);
}
