#include "bolt/failure.h"

#include <signal.h>
#include <string.h>

#include "bolt/stack_dump.h"

#define BOLT_ERROR "BOLT-ERROR"

enum { SIGNAL_STATUS = 128, LAST_CLASSIC_SIGNAL = 31 };

static const struct {
	const char *text;
	Blame blame;
} blames[] = {
	{"Unknown command line argument", BLAME_OPTIONS},
	{": for the -", BLAME_OPTIONS},
	{"positional argument", BLAME_OPTIONS},
	{": expected -", BLAME_USER},
	{"No such file or directory", BLAME_USER},
	{"no such file or directory", BLAME_USER},
	{"no input files", BLAME_USER},
	{"Not a directory", BLAME_USER},
	{"Is a directory", BLAME_USER},
	{"Permission denied", BLAME_USER},
	{"can't be opened", BLAME_USER},
	{"not recognized as a valid object file", BLAME_USER},
	{"input file was processed by BOLT", BLAME_USER},
	{"stripped binaries are not supported", BLAME_USER},
	{"cannot select functions to process and skip", BLAME_USER},
	{"leads back to boltguard", BLAME_USER},
	{"library not found", BLAME_USER},
	{"No perf executable found", BLAME_USER},
};

const char *kind_id(Kind kind)
{
	static const char *const ids[] = {"crash", "error", "hang", "memory", "bad-output"};
	return ids[kind];
}

char *unselectable_node(const char *line)
{
	return text_capture(line, "Cannot select: (?:.*?= )?([\\w:]+)");
}

/* What BOLT puts in brackets is a symbol, a list of them in no steady order, or an address. */
static char *mask_brackets(const char *line)
{
	g_autoptr(GRegex) brackets = g_regex_new(
		"(?<= )(?:(\\((?:[^()]++|(?1))*+\\))|\\[[^]]*+\\])", G_REGEX_RAW, 0, NULL);
	char *masked = strstr(line, BOLT_ERROR)
			       ? g_regex_replace_literal(brackets, line, -1, 0, "0", 0, NULL)
			       : NULL;
	return masked ? masked : g_strdup(line);
}

/* Words with digits or the marks of a symbol go, and so does the word after "function". */
static char *mask(const char *line)
{
	static const char *const before_name[] = {"function", "symbol", "fragment",
						  "for",      "in",	NULL};
	/* Instruction selection goes on with operands and a source line, which flags change. */
	g_autofree char *node = unselectable_node(line);
	if (node)
		return g_strconcat("Cannot select: ", node, NULL);
	g_autofree char *plain = mask_brackets(line);
	g_auto(GStrv) words = g_strsplit(plain, " ", -1);
	g_autoptr(Strings) masked = strings_new();
	for (guint i = 0; words[i]; i++) {
		bool varies = strpbrk(words[i], "0123456789/_$") || *words[i] == '.' ||
			      (i && g_strv_contains(before_name, words[i - 1]));
		strings_add(masked, varies ? "#" : words[i]);
	}
	return strings_join(masked, " ");
}

static Failure *failure_new(Kind kind, int status, const char *message)
{
	Failure *failure = g_new0(Failure, 1);
	failure->kind = kind;
	failure->status = status;
	failure->message = g_strdup(message);
	failure->headline = g_strdup(message);
	failure->fingerprint = g_strdup("");
	failure->test_output = g_strdup("");
	failure->errors = strings_new();
	failure->stack = strings_new();
	return failure;
}

static Failure *failure_with_line(Kind kind, int status, const char *what, const char *line)
{
	g_autofree char *message = what ? g_strdup_printf("%s: %s", what, line) : g_strdup(line);
	Failure *failure = failure_new(kind, status, message);
	g_free(failure->headline);
	failure->headline = mask(line);
	return failure;
}

static char *signal_name(int number)
{
	const char *name = sigabbrev_np(number);
	return name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("signal %d", number);
}

static bool errors_have(const Log *log, const char *const *markers)
{
	for (guint i = 0; i < log->errors->len; i++)
		if (text_has_any(log->errors->pdata[i], markers))
			return true;
	return false;
}

static Failure *classify_error(const Log *log, int status)
{
	if (!log->errors->len) {
		g_autofree char *message = g_strdup_printf("exit status %d", status);
		return failure_new(KIND_ERROR, status, message);
	}
	/* BOLT carries on after some errors, so the last one is the one that stopped it. */
	const char *last = log->errors->pdata[log->errors->len - 1];
	const char *before = log->errors->len > 1 ? log->errors->pdata[log->errors->len - 2] : "";
	Failure *failure = failure_with_line(KIND_ERROR, status, NULL, last);
	if (strstr(last, "cannot pre-process profile") && *before)
		text_set(&failure->message, before);
	for (size_t i = 0; i < G_N_ELEMENTS(blames) && !failure->blame; i++)
		if (strstr(last, blames[i].text))
			failure->blame = blames[i].blame;
	return failure;
}

static Failure *classify_exit(const ChildExit *exit, const Log *log, const Stack *stack)
{
	static const char *const no_memory[] = {"out of memory", "bad_alloc",
						"pthread_create failed", "Cannot allocate memory",
						NULL};
	static const char *const no_disk[] = {"No space left on device", "File too large",
					      "Disk quota exceeded", NULL};
	/* A shell or a launcher in between turns a signal into a status. */
	int status = exit->ending == ENDED_SIGNAL ? SIGNAL_STATUS + exit->code : exit->code;
	int number = status - SIGNAL_STATUS;
	bool signalled =
		exit->ending == ENDED_SIGNAL || (number > 0 && number <= LAST_CLASSIC_SIGNAL);

	if (number == SIGXFSZ || errors_have(log, no_disk)) {
		Failure *failure = failure_new(
			KIND_ERROR, status, "the disk is full or the file size limit is reached");
		failure->blame = BLAME_DISK;
		return failure;
	}
	if (number == SIGKILL)
		return failure_new(KIND_MEMORY, status,
				   "killed, as the kernel does when memory runs out");
	if (errors_have(log, no_memory))
		return failure_new(KIND_MEMORY, status, "out of memory");
	if (log->gave_up || (!signalled && !log->crash_report))
		return classify_error(log, status);
	if (log->fatal)
		return failure_with_line(KIND_CRASH, status, NULL, log->fatal);
	g_autofree char *name =
		signalled ? signal_name(number) : g_strdup("LLVM's crash handler ran");
	Failure *failure = failure_new(KIND_CRASH, status, name);
	g_free(failure->fingerprint);
	failure->fingerprint = stack_fingerprint(stack);
	return failure;
}

static Failure *classify(const ChildExit *exit, const Log *log, const Stack *stack)
{
	const char *flood = flood_reason(&log->flood);
	if (flood)
		return failure_with_line(KIND_HANG, 1, flood, log->last_line ? log->last_line : "");
	if (exit->ending == ENDED_TIMEOUT)
		return failure_new(KIND_HANG, 1, "did not end within the time limit");
	if (exit->ending == ENDED_DEADLOCK)
		return failure_new(KIND_HANG, 1, "deadlock: all its threads wait for one another");
	if (exit->ending == ENDED_OUTPUT_LIMIT)
		return failure_new(KIND_HANG, 1, "writes its output without end");
	if (exit->ending == ENDED_MEMORY)
		return failure_new(KIND_MEMORY, SIGNAL_STATUS + SIGKILL,
				   "grew past the memory limit");
	return classify_exit(exit, log, stack);
}

Failure *failure_from_run(const ChildExit *exit, const Log *log)
{
	if (child_succeeded(exit))
		return NULL;
	Stack stack = exit->stack.depth ? exit->stack : log->stack;
	if (!exit->stack.depth)
		stack_drop_handler(&stack);

	Failure *failure = classify(exit, log, &stack);
	failure->by_accident = exit->ending == ENDED_TIMEOUT || exit->ending == ENDED_DEADLOCK ||
			       failure->kind == KIND_MEMORY || child_was_killed(exit);
	strings_add_all(failure->errors, log->errors);
	/* Before BOLT 22, that warning is all that explains a crash which comes right after it. */
	if (log->missing_dwo && failure->kind == KIND_CRASH && log->position.stage < STAGE_PASSES)
		strings_add(failure->errors, log->missing_dwo);
	if (failure->kind != KIND_ERROR) {
		g_ptr_array_unref(failure->stack);
		failure->stack = stack_describe(&stack);
	}
	failure->position = log->position;
	failure->position.pass = g_strdup(log->position.pass);
	return failure;
}

Failure *failure_of_output(const char *check, const char *message)
{
	Failure *failure = failure_new(KIND_BAD_OUTPUT, 1, message);
	text_set(&failure->headline, check);
	return failure;
}

Failure *failure_of_mistake(const char *message)
{
	Failure *failure = failure_new(KIND_ERROR, 1, message);
	failure->blame = BLAME_USER;
	return failure;
}

void failure_free(Failure *failure)
{
	g_free(failure->message);
	g_free(failure->headline);
	g_free(failure->fingerprint);
	g_ptr_array_unref(failure->errors);
	g_ptr_array_unref(failure->stack);
	g_free(failure->position.pass);
	g_free(failure->test_output);
	g_free(failure->log);
	g_free(failure);
}

bool failure_is_loose(const Failure *failure)
{
	return !*failure->headline;
}

static bool may_be_symbol(const char *word)
{
	return text_matches(word, "^\\W*[\\w#.@]+\\W*$");
}

/*
 * Of several symbols at one address BOLT names any, and a name can look like a word. So two of its
 * errors that are long enough to be told by the rest may differ in one word, wherever that stands.
 */
static bool have_one_wording(const char *a, const char *b)
{
	enum { LEAST_SHARED = 5 };
	if (!strstr(a, BOLT_ERROR) || g_str_equal(a, b))
		return g_str_equal(a, b);
	g_auto(GStrv) left = g_strsplit(a, " ", -1);
	g_auto(GStrv) right = g_strsplit(b, " ", -1);
	guint count = g_strv_length(left), shared = 0, first = count;
	if (count != g_strv_length(right))
		return false;

	for (guint i = 0; i < count; i++) {
		if (g_str_equal(left[i], right[i]))
			shared++;
		else if (first == count)
			first = i;
		else if (!g_str_equal(left[i], left[first]) || !g_str_equal(right[i], right[first]))
			return false;
	}
	return shared >= LEAST_SHARED && may_be_symbol(left[first]) && may_be_symbol(right[first]);
}

static bool is_similar(const Failure *a, const Failure *b)
{
	/* Memory runs out in many ways, and each may be the one that comes first. */
	return a->kind == b->kind &&
	       (a->kind == KIND_MEMORY || failure_is_loose(a) || failure_is_loose(b) ||
		have_one_wording(a->headline, b->headline));
}

bool failure_has_same_message(const Failure *a, const Failure *b)
{
	g_autofree char *first = mask(a->message);
	g_autofree char *second = mask(b->message);
	return have_one_wording(first, second);
}

void failure_loosen(Failure *failure)
{
	text_set(&failure->headline, "");
	text_set(&failure->fingerprint, "");
	g_free(failure->position.pass);
	failure->position = (Position){0};
}

static char *replaced(char *text, const char *old, const char *new)
{
	g_autofree char *taken = text;
	return text_replace(taken, old, new);
}

void failure_set_error(Failure *failure, const char *line)
{
	text_set(&failure->message, line);
	g_free(failure->headline);
	failure->headline = mask(line);
}

void failure_rename(Failure *failure, const char *private_path, const char *public_path)
{
	Strings *errors = failure->errors;
	failure->message = replaced(failure->message, private_path, public_path);
	for (guint i = 0; i < errors->len; i++)
		errors->pdata[i] = replaced(errors->pdata[i], private_path, public_path);
}

Failure *failure_copy(const Failure *failure)
{
	g_autoptr(GVariant) packed = g_variant_ref_sink(failure_to_variant(failure));
	Failure *copy = failure_from_variant(packed);
	copy->by_accident = failure->by_accident;
	copy->is_mended = failure->is_mended;
	copy->log = g_strdup(failure->log);
	return copy;
}

bool failure_is_same(const Failure *a, const Failure *b)
{
	/* One wild pointer gives SIGSEGV or SIGBUS, so the stack counts and the signal does not. */
	if (*a->fingerprint && *b->fingerprint)
		return stack_fingerprints_match(a->fingerprint, b->fingerprint);
	const char *a_pass = a->position.pass, *b_pass = b->position.pass;
	if (a->kind == KIND_CRASH && !failure_is_loose(a) && !failure_is_loose(b) && a_pass &&
	    b_pass && !g_str_equal(a_pass, b_pass))
		return false;
	return is_similar(a, b);
}

char *failure_signature(const Failure *failure)
{
	return g_strdup_printf("%s: %s", kind_id(failure->kind),
			       *failure->fingerprint ? failure->fingerprint : failure->headline);
}

/* `"f/1(*2)".` is f/1. */
static char *bare_name(const char *word)
{
	char *name = text_capture(word, "^[\"'`(]*(.+?)(?:\\(\\*\\d+\\))?[\"'.,:;)]*$");
	return name ? name : g_strdup(word);
}

char *error_function(const char *line)
{
	if (strstr(line, "Assertion"))
		return NULL;
	g_autofree char *word =
		text_capture(line, "(?:(?:(?:in|for|of|to|ignore|before) (?:\\S+ )?|Offending "
				   ")function(?::| without CFG:)?|"
				   "function not found for) (?!at |with |@ )(\\S+)");
	return word ? bare_name(word) : NULL;
}

char *failure_function(const Failure *failure)
{
	char *name = NULL;
	for (guint i = failure->errors->len; !name && i-- > 0;)
		name = error_function(failure->errors->pdata[i]);
	return name;
}

Strings *failure_named_functions(const Failure *failure)
{
	Strings *names = strings_new();
	char *named = failure_function(failure);
	if (named)
		g_ptr_array_add(names, named);
	if (named || !failure->errors->len)
		return names;
	g_auto(GStrv) words = g_strsplit(failure->errors->pdata[failure->errors->len - 1], " ", -1);
	for (char **word = words; *word; word++)
		g_ptr_array_add(names, bare_name(*word));
	return names;
}

GVariant *failure_to_variant(const Failure *failure)
{
	const Position *position = &failure->position;
	return g_variant_new("(uuib^ay^ay^ay@aay@aayub^ayuu^ay)", failure->kind, failure->blame,
			     failure->status, failure->by_test, failure->message, failure->headline,
			     failure->fingerprint, strings_to_variant(failure->errors),
			     strings_to_variant(failure->stack), position->stage, position->verbose,
			     position->pass ? position->pass : "", position->pass_run,
			     position->emission, failure->test_output);
}

Failure *failure_from_variant(GVariant *variant)
{
	Failure *failure = g_new0(Failure, 1);
	Position *position = &failure->position;
	guint32 kind = 0, blame = 0, stage = 0, emission = 0;
	gboolean by_test = FALSE, verbose = FALSE;
	g_autoptr(GVariant) errors = NULL;
	g_autoptr(GVariant) stack = NULL;
	g_variant_get(variant, "(uuib^ay^ay^ay@aay@aayub^ayuu^ay)", &kind, &blame, &failure->status,
		      &by_test, &failure->message, &failure->headline, &failure->fingerprint,
		      &errors, &stack, &stage, &verbose, &position->pass, &position->pass_run,
		      &emission, &failure->test_output);
	failure->kind = MIN(kind, KIND_BAD_OUTPUT);
	failure->blame = MIN(blame, BLAME_DISK);
	failure->by_test = by_test;
	failure->errors = strings_from_variant(errors);
	failure->stack = strings_from_variant(stack);
	position->stage = MIN(stage, STAGE_WRITE);
	position->verbose = verbose;
	position->emission = MIN(emission, EMISSION_DONE);
	if (!*position->pass)
		g_clear_pointer(&position->pass, g_free);
	return failure;
}
