#include "reduce/drafts.h"

#include "analysis/elf/functions.h"
#include "analysis/reduce/listing.h"
#include "process/call.h"
#include "support/files.h"

void candidate_free(Candidate *candidate)
{
	if (candidate->folder)
		remove_tree(candidate->folder);
	g_free(candidate->folder);
	g_free(candidate->files.binary);
	g_free(candidate->files.profile);
	g_free(candidate);
}

/* NULL unless it answered. */
static GVariant *ask_child(const Session *session, GVariant *(*function)(const void *),
			   const void *data, const char *answer_type)
{
	CallSpec spec = {function, data, answer_type, .timeout = 60 + session->input_megabytes};
	g_autoptr(Call) call = call_run(session->supervisor, &spec, "reduces the inputs", NULL);
	return call && call_result(call)->answer ? g_variant_ref(call_result(call)->answer) : NULL;
}

typedef struct {
	StepRequest request;
	const Items *kept; /* NULL to list them. */
} StepJob;

static GVariant *take_step(const void *data)
{
	const StepJob *job = data;
	g_autoptr(GByteArray) ranks = g_byte_array_new();
	g_autoptr(GByteArray) flags = g_byte_array_new();
	for (guint i = 0; job->kept && i < job->kept->len; i++) {
		while (flags->len <= items_at(job->kept, i))
			g_byte_array_append(flags, &(uint8_t){0}, 1);
		flags->data[items_at(job->kept, i)] = 1;
	}
	g_autoptr(GError) error = NULL;
	bool is_done =
		step_take(&job->request, &(Selection){ranks, job->kept ? flags : NULL}, &error);
	return g_variant_new_maybe(
		G_VARIANT_TYPE_BYTESTRING,
		is_done ? g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, ranks->data, ranks->len, 1)
			: NULL);
}

static GByteArray *run_step(const Session *session, const StepJob *job)
{
	g_autoptr(GVariant) answer = ask_child(session, take_step, job, "may");
	g_autoptr(GVariant) ranks = answer ? g_variant_get_maybe(answer) : NULL;
	return ranks ? g_bytes_unref_to_array(g_variant_get_data_as_bytes(ranks)) : NULL;
}

GByteArray *drafts_list(const Session *session, StepRequest request)
{
	return run_step(session, &(StepJob){request, NULL});
}

Candidate *drafts_write(const Session *session, StepRequest request, const Items *kept)
{
	g_autoptr(Candidate) candidate = g_new0(Candidate, 1);
	const char *folder = candidate->folder = workspace_folder(session->workspace, NULL);
	if (!folder)
		return NULL;
	g_autofree char *binary = g_path_get_basename(request.from.binary);
	g_autofree char *profile =
		request.from.profile ? g_path_get_basename(request.from.profile) : NULL;
	candidate->files.binary = g_build_filename(folder, binary, NULL);
	if (profile)
		candidate->files.profile = g_strconcat(
			folder, "/", profile, g_str_equal(binary, profile) ? ".profile" : "", NULL);
	request.to = candidate->files;
	g_autoptr(GByteArray) ranks = run_step(session, &(StepJob){request, kept});
	return ranks ? g_steal_pointer(&candidate) : NULL;
}

typedef struct {
	const char *binary;
	const Strings *names;
} Search;

static GVariant *locate(const void *data)
{
	const Search *search = data;
	g_autoptr(ElfFile) file = elf_file_open(search->binary, NULL);
	g_autoptr(Image) image = file ? image_read(file) : NULL;
	g_autoptr(ElfFunctions) functions = elf_functions_read(image);
	GVariantBuilder addresses;
	g_variant_builder_init(&addresses, G_VARIANT_TYPE("at"));
	for (guint i = 0; i < search->names->len; i++) {
		const ElfFunction *function =
			g_hash_table_lookup(functions->by_name, search->names->pdata[i]);
		if (function)
			g_variant_builder_add(&addresses, "t", function->address);
	}
	return g_variant_builder_end(&addresses);
}

void drafts_locate(const Session *session, const char *binary, const Strings *names,
		   GArray *addresses)
{
	g_autoptr(GVariant) answer = ask_child(session, locate, &(Search){binary, names}, "at");
	gsize count = 0;
	const void *found =
		answer ? g_variant_get_fixed_array(answer, &count, sizeof(uint64_t)) : NULL;
	g_array_append_vals(addresses, found, (guint)count);
}

static GVariant *describe(const void *data)
{
	const DescribeRequest *request = data;
	g_autoptr(ElfFile) file = elf_file_open(request->binary, NULL);
	g_autoptr(ElfFile) whole =
		request->original ? elf_file_open(request->original, NULL) : NULL;
	g_autoptr(ElfFile) written = request->output ? elf_file_open(request->output, NULL) : NULL;
	g_autoptr(Image) image = file ? image_read(file) : NULL;
	g_autoptr(Image) original = image && whole ? image_read(whole) : NULL;
	g_autoptr(Image) output = written ? image_read(written) : NULL;

	/* In a reduced binary every function that has a body is needed, and no other. */
	g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (guint i = 0; image && i < request->culprits->len; i++) {
		const Routine *routine =
			image_routine_at(image, g_array_index(request->culprits, uint64_t, i));
		if (routine && (!original || routine_has_body(image, routine)))
			g_array_append_val(shown, routine->address);
	}
	for (guint i = 0; original && i < image->routines->len; i++)
		if (routine_has_body(image, &g_array_index(image->routines, Routine, i)))
			g_array_append_val(shown,
					   g_array_index(image->routines, Routine, i).address);
	g_autofree char *listing = listing_of(image, shown, output);
	g_auto(Remains) remains =
		original ? remains_read(request->binary, image, original) : (Remains){0};
	return g_variant_new("(^aym@" REMAINS_VARIANT ")", listing,
			     original ? remains_to_variant(&remains) : NULL);
}

char *drafts_describe(const Session *session, const DescribeRequest *request, Remains *remains)
{
	g_autoptr(GVariant) answer =
		ask_child(session, describe, request, "(aym" REMAINS_VARIANT ")");
	g_autoptr(GVariant) read = NULL;
	char *listing = NULL;
	if (answer)
		g_variant_get(answer, "(^aym@*)", &listing, &read);
	if (read)
		*remains = remains_from_variant(read);
	return listing;
}
