#include "profiles/yaml_profile.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "profiles/yaml_keys.h"
#include "support/reading.h"

enum { FUNCTION_DEPTH = 3, DEPTH_LIMIT = 32 }; /* The root, `functions`, one function. */

typedef struct {
	bool mapping;
	char *key; /* In a mapping: the key whose value is being read. */
} Level;

typedef struct {
	Profile *profile;
	Level *levels; /* By depth. */
	int depth;
	char *name;
	uint64_t samples;
} Walk;

static uint64_t find_start(const char *path, bool *exact)
{
	g_autoptr(LineReader) reader = line_reader_open(path, NULL);
	Line line;
	while (reader && line_reader_next(reader, &line, NULL)) {
		g_autofree char *text = g_strstrip(g_strndup(line.text, line.length));
		if (g_str_equal(text, "---")) {
			*exact = line.number == 1 && line.length == strlen(text) &&
				 line.end == ENDS_LF && !line.byte_order_mark;
			return line.number;
		}
		if (*text && *text != '#')
			break;
	}
	return 0;
}

uint64_t yaml_profile_start(const char *path)
{
	bool exact = false;
	return find_start(path, &exact);
}

static bool is_under(const Walk *walk, const char *section)
{
	return g_strcmp0(walk->levels[1].key, section) == 0;
}

static void take_value(Walk *walk, const char *value)
{
	static const char *const counts[] = {"exec", "cnt", "events", NULL};
	const char *key = walk->levels[walk->depth].key;
	if (is_under(walk, "header") && g_str_equal(value, "sample"))
		walk->profile->lbr = false;
	if (!key || !is_under(walk, "functions"))
		return;
	if (walk->depth == FUNCTION_DEPTH && g_str_equal(key, "name")) {
		const char *alias_count = g_strrstr(value, "(*");
		g_free(walk->name);
		walk->name = g_strndup(value,
				       alias_count ? (size_t)(alias_count - value) : strlen(value));
	} else if (g_strv_contains(counts, key)) {
		walk->samples = saturating_add(walk->samples, g_ascii_strtoull(value, NULL, 10));
	}
}

static void end_value(Walk *walk)
{
	g_clear_pointer(&walk->levels[walk->depth].key, g_free);
}

static void take_scalar(Walk *walk, const char *text)
{
	Level *level = &walk->levels[walk->depth];
	if (level->mapping && !level->key) {
		level->key = g_strdup(text);
		if (!walk->profile->late_key && yaml_key_is_late(text))
			walk->profile->late_key = g_strdup(text);
		return;
	}
	take_value(walk, text);
	end_value(walk);
}

static void leave_level(Walk *walk)
{
	if (walk->depth == FUNCTION_DEPTH) {
		if (walk->name) {
			walk->profile->records++;
			profile_add_samples(walk->profile, walk->name, 0, walk->samples);
		}
		g_clear_pointer(&walk->name, g_free);
		walk->samples = 0;
	}
	end_value(walk);
	walk->depth--;
	end_value(walk);
}

/* False when the walk is over. */
static bool take_event(Walk *walk, const yaml_event_t *event)
{
	const char *torn = NULL;
	switch (event->type) {
	case YAML_MAPPING_START_EVENT:
	case YAML_SEQUENCE_START_EVENT:
		if (walk->depth == DEPTH_LIMIT)
			torn = "nested too deeply";
		else
			walk->levels[++walk->depth].mapping =
				event->type == YAML_MAPPING_START_EVENT;
		break;
	case YAML_MAPPING_END_EVENT:
	case YAML_SEQUENCE_END_EVENT:
		leave_level(walk);
		break;
	case YAML_SCALAR_EVENT:
		take_scalar(walk, (const char *)event->data.scalar.value);
		break;
	case YAML_DOCUMENT_END_EVENT:
		/* BOLT loads a file that was cut off without a word. */
		if (event->data.document_end.implicit)
			torn = "ends without `...`, so it may be cut off";
		break;
	default:
		break;
	}
	if (torn)
		profile_add_blemish(&walk->profile->torn, event->start_mark.line + 1, torn);
	return !torn && event->type != YAML_DOCUMENT_END_EVENT &&
	       event->type != YAML_STREAM_END_EVENT;
}

static void walk_events(yaml_parser_t *parser, Profile *profile)
{
	Level levels[DEPTH_LIMIT + 1] = {0};
	Walk walk = {.profile = profile, .levels = levels};
	for (bool more = true; more;) {
		yaml_event_t event;
		if (!yaml_parser_parse(parser, &event)) {
			profile_add_blemish(&profile->torn, parser->problem_mark.line + 1,
					    parser->problem ? parser->problem : "bad YAML");
			break;
		}
		more = take_event(&walk, &event);
		yaml_event_delete(&event);
	}
	for (int i = 0; i <= DEPTH_LIMIT; i++)
		g_free(walk.levels[i].key);
	g_free(walk.name);
}

bool yaml_profile_read(const char *path, Profile *profile, GError **error)
{
	FILE *file = reading_open_stream(path);
	if (!file) {
		g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE,
				    g_strerror(errno));
		return false;
	}
	find_start(path, &profile->bolt_reads_all);
	if (!profile->bolt_reads_all)
		profile_add_blemish(&profile->untidy, 1, "not exactly `---` and a newline");

	yaml_parser_t parser;
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_file(&parser, file);
	walk_events(&parser, profile);
	yaml_parser_delete(&parser);
	fclose(file);
	return true;
}
