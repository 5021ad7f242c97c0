#include "run/side_files.h"

#include "analysis/dwarf/split.h"
#include "process/call.h"
#include "support/files.h"

bool side_file_is_folder(const Argument *argument)
{
	return g_str_has_suffix(argument->name, "-path") ||
	       g_str_has_suffix(argument->name, "-dir");
}

bool side_file_is_root(const Argument *argument)
{
	return g_str_equal(argument->name, "dwarf-output-path") &&
	       g_strcmp0(argument->value, "/") == 0;
}

bool side_file_is_blocked(const Session *session, const Argument *argument)
{
	if (side_file_is_root(argument))
		return true;
	/* Without publishing the place need not exist, as with `-o`. A profile comes later. */
	if (!session->publishes || g_str_equal(argument->name, "instrumentation-file") ||
	    g_str_equal(argument->value, "-"))
		return false;
	bool is_folder =
		side_file_is_folder(argument) && g_file_test(argument->value, G_FILE_TEST_IS_DIR);
	g_autofree char *file = g_strconcat(argument->value, is_folder ? "/new" : "", NULL);
	return !file_can_be_written(file);
}

static bool can_write_dwo(const char *folder, const char *name)
{
	g_autofree char *path = g_strconcat(folder, *folder ? "/" : "", name, ".dwo", NULL);
	return file_can_be_written(path);
}

static GVariant *survey_places(const void *data)
{
	const Command *command = data;
	const Argument *override = arguments_find(command->arguments, "comp-dir-override");
	g_autofree char *package = g_strconcat(command->input, ".dwp", NULL);
	bool is_packaged = arguments_find(command->arguments, "dwp") ||
			   g_file_test(package, G_FILE_TEST_EXISTS);

	gboolean before_22 = FALSE, since_22 = FALSE;
	g_autoptr(GArray) units = dwarf_split_units(command->input);
	for (guint i = 0; i < units->len; i++) {
		const SplitUnit *unit = &g_array_index(units, SplitUnit, i);
		const char *folder = override && override->value ? override->value : unit->folder;
		const char *base = g_path_is_absolute(unit->name)	     ? ""
				   : g_file_test(folder, G_FILE_TEST_EXISTS) ? folder
									     : ".";
		/* A unit that BOLT cannot read is not written either. */
		g_autofree char *source = g_build_filename(base, unit->name, NULL);
		if (!is_packaged && !g_file_test(source, G_FILE_TEST_EXISTS))
			continue;
		before_22 |= !can_write_dwo(folder, unit->name);
		since_22 |= !can_write_dwo(base, unit->name);
	}
	return g_variant_new("(bb)", before_22, since_22);
}

bool dwo_places_learn(DwoPlaces *places, const Session *session, GError **error)
{
	const Command *command = session->command;
	if (places->is_known || !session->writes_binary || !command->input ||
	    !arguments_enable(command->arguments, "update-debug-sections") ||
	    arguments_find(command->arguments, "dwarf-output-path") ||
	    arguments_enable(command->arguments, "write-dwp"))
		return true;

	CallSpec spec = {survey_places, command, "(bb)", .timeout = 60 + session->input_megabytes};
	g_autoptr(Call) call = call_run(session->supervisor, &spec, "reads the debug info", error);
	gboolean before_22 = FALSE, since_22 = FALSE;
	if (call && call_result(call)->answer)
		g_variant_get(call_result(call)->answer, "(bb)", &before_22, &since_22);
	*places = (DwoPlaces){call != NULL, before_22, since_22};
	return call != NULL;
}

bool dwo_places_are_blocked(const DwoPlaces *places, const Program *bolt)
{
	return bolt->major && bolt->major < 22 ? places->blocked_before_22
					       : places->blocked_since_22;
}
