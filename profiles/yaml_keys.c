#include "profiles/yaml_keys.h"

#include <errno.h>
#include <stdio.h>
#include <yaml.h>

#include "profiles/line_reader.h"
#include "support/reading.h"

enum { DEPTH_LIMIT = 32 };

typedef enum { IN_SEQUENCE, AT_KEY, AT_VALUE } Position;

typedef struct {
	Position positions[DEPTH_LIMIT + 1]; /* By depth. */
	int depth;
	int dropped_at; /* The depth of the key whose value is being left out, or 0. */
} Filter;

bool yaml_key_is_late(const char *key)
{
	static const char *const early[] = {"cnt",
					    "bid",
					    "mis",
					    "succ",
					    "insns",
					    "hash",
					    "exec",
					    "calls",
					    "off",
					    "fid",
					    "disc",
					    "events",
					    "name",
					    "nblocks",
					    "blocks",
					    "functions",
					    "header",
					    "profile-version",
					    "binary-name",
					    "binary-build-id",
					    "profile-flags",
					    "profile-origin",
					    "profile-events",
					    "dfs-order",
					    "hash-func",
					    NULL};
	return !g_strv_contains(early, key);
}

static bool opens(const yaml_event_t *event)
{
	return event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
}

static bool keeps(Filter *filter, const yaml_event_t *event)
{
	bool is_scalar = event->type == YAML_SCALAR_EVENT;
	if (is_scalar && !filter->dropped_at && filter->positions[filter->depth] == AT_KEY &&
	    yaml_key_is_late((const char *)event->data.scalar.value))
		filter->dropped_at = filter->depth;
	bool is_kept = !filter->dropped_at;

	if (opens(event)) {
		filter->positions[++filter->depth] =
			event->type == YAML_MAPPING_START_EVENT ? AT_KEY : IN_SEQUENCE;
		return is_kept;
	}
	if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
		filter->depth--;
	else if (!is_scalar && event->type != YAML_ALIAS_EVENT)
		return is_kept;

	/* A node has ended. */
	Position *position = &filter->positions[filter->depth];
	if (*position == AT_VALUE && filter->dropped_at == filter->depth)
		filter->dropped_at = 0;
	if (*position != IN_SEQUENCE)
		*position = *position == AT_KEY ? AT_VALUE : AT_KEY;
	return is_kept;
}

static bool filter_events(yaml_parser_t *parser, yaml_emitter_t *emitter)
{
	Filter filter = {0};
	for (bool is_over = false; !is_over;) {
		yaml_event_t event;
		if (filter.depth == DEPTH_LIMIT || !yaml_parser_parse(parser, &event))
			return false;
		is_over = event.type == YAML_STREAM_END_EVENT;
		if (!keeps(&filter, &event))
			yaml_event_delete(&event);
		else if (!yaml_emitter_emit(emitter, &event))
			return false;
	}
	return true;
}

static bool filter_file(FILE *source, FILE *copy)
{
	yaml_parser_t parser;
	yaml_emitter_t emitter;
	yaml_parser_initialize(&parser);
	yaml_emitter_initialize(&emitter);
	yaml_parser_set_input_file(&parser, source);
	yaml_emitter_set_output_file(&emitter, copy);
	yaml_emitter_set_width(&emitter, -1);
	yaml_emitter_set_unicode(&emitter, 1);
	bool is_whole = filter_events(&parser, &emitter);
	yaml_emitter_delete(&emitter);
	yaml_parser_delete(&parser);
	return is_whole;
}

bool yaml_write_without_late_keys(const char *path, const char *copy_path, GError **error)
{
	FILE *source = reading_open_stream(path);
	FILE *copy = source ? fopen(copy_path, "wbe") : NULL;
	bool is_whole = copy && filter_file(source, copy);
	bool written = copy && !ferror(copy);
	if (copy)
		written &= fclose(copy) == 0;
	if (!written)
		g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno),
				    g_strerror(errno));
	else if (!is_whole)
		g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE, "bad YAML");
	if (source)
		fclose(source);
	return written && is_whole;
}
