#include "profiles/fdata.h"

#include <string.h>

enum { SAMPLE_FIELDS = 4, MEMORY_FIELDS = 7, BRANCH_FIELDS = 8, FIRST_MEMORY_KIND = '3' };

typedef struct {
	const char *text;
	size_t length;
} Field;

typedef struct {
	Field at[BRANCH_FIELDS];
	size_t count; /* May exceed what `at` holds. */
	bool odd_spaces;
} Fields;

struct FdataReader {
	LineReader *lines;
	GString *clean, *from, *to;
	bool no_lbr, bolted, seen_record, seen_memory;
};

FdataReader *fdata_open(const char *path, GError **error)
{
	LineReader *lines = line_reader_open(path, error);
	if (!lines)
		return NULL;
	FdataReader *reader = g_new0(FdataReader, 1);
	reader->lines = lines;
	reader->clean = g_string_new(NULL);
	reader->from = g_string_new(NULL);
	reader->to = g_string_new(NULL);
	return reader;
}

void fdata_close(FdataReader *reader)
{
	line_reader_close(reader->lines);
	g_string_free(reader->clean, TRUE);
	g_string_free(reader->from, TRUE);
	g_string_free(reader->to, TRUE);
	g_free(reader);
}

/* The width of the separator at `at`: a space, a tab, a no-break space or DOS's end mark. */
static inline size_t separator_width(const char *at, const char *end)
{
	if (*at == ' ' || *at == '\t' || *at == '\x1a')
		return 1;
	return *at == '\xc2' && at + 1 < end && at[1] == '\xa0' ? 2 : 0;
}

/* Also joins the fields into `clean`. Returns whether a comment ended the line. */
static bool split_fields(const Line *line, Fields *fields, GString *clean)
{
	const char *at = line->text, *end = at + line->length;
	*fields = (Fields){0};
	g_string_truncate(clean, 0);
	while (at < end) {
		size_t width = separator_width(at, end);
		if (width) {
			fields->odd_spaces |= *at != ' ' || at == line->text;
			at += width;
			continue;
		}
		bool is_name = fields->count == 1 || fields->count == 4;
		if (*at == '#' && (!is_name || at + 1 == end || at[1] == ' '))
			return true;
		const char *start = at;
		while (at < end && !separator_width(at, end))
			at += *at == '\\' && at + 1 < end ? 2 : 1;
		if (fields->count < BRANCH_FIELDS)
			fields->at[fields->count] = (Field){start, (size_t)(at - start)};
		if (fields->count++)
			g_string_append_c(clean, ' ');
		g_string_append_len(clean, start, at - start);
	}
	return false;
}

static bool field_is(Field field, const char *word)
{
	return field.length == strlen(word) && memcmp(field.text, word, field.length) == 0;
}

static bool parse_number(Field field, unsigned base, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < field.length; i++) {
		int digit = base == 16 ? g_ascii_xdigit_value(field.text[i])
				       : g_ascii_digit_value(field.text[i]);
		if (digit < 0 || __builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, (unsigned)digit, value))
			return false;
	}
	return field.length > 0;
}

/* Counts are signed. A negative one is valid and weighs nothing. */
static bool parse_count(Field field, uint64_t *count)
{
	bool negative = field.text[0] == '-';
	Field digits = {field.text + negative, field.length - negative};
	if (!parse_number(digits, 10, count) || *count > (uint64_t)INT64_MAX + negative)
		return false;
	if (negative)
		*count = 0;
	return true;
}

static const char *parse_location(const Field *fields, char first_kind, GString *name,
				  FdataLocation *location)
{
	char kind = fields[0].text[0];
	if (fields[0].length != 1 || kind < first_kind || kind > first_kind + 2)
		return "bad symbol kind";
	if (!parse_number(fields[2], 16, &location->offset))
		return "bad hexadecimal offset";
	g_string_truncate(name, 0);
	for (size_t i = 0; i < fields[1].length; i++) {
		if (fields[1].text[i] == '\\' && i + 1 < fields[1].length)
			i++;
		g_string_append_c(name, fields[1].text[i]);
	}
	location->name = kind == first_kind ? NULL : name->str;
	return NULL;
}

/* Returns why the line is torn, or NULL. */
static const char *parse_record(FdataReader *reader, const Fields *fields, FdataLine *line)
{
	char first = fields->at[0].text[0];
	bool memory = first >= FIRST_MEMORY_KIND && first <= FIRST_MEMORY_KIND + 2;
	size_t wanted = memory ? MEMORY_FIELDS : reader->no_lbr ? SAMPLE_FIELDS : BRANCH_FIELDS;
	char first_kind = memory ? FIRST_MEMORY_KIND : '0';
	FdataLocation second = {0};
	uint64_t mispredicts = 0;

	if (fields->count != wanted)
		return fields->count < wanted ? "too few fields" : "too many fields";
	const char *torn = parse_location(fields->at, first_kind, reader->from, &line->from);
	if (!torn && wanted != SAMPLE_FIELDS)
		torn = parse_location(fields->at + 3, first_kind, reader->to, &second);
	if (torn)
		return torn;
	if (!parse_count(fields->at[wanted - 1], &line->count) ||
	    (wanted == BRANCH_FIELDS && !parse_count(fields->at[6], &mispredicts)))
		return "bad count";

	line->kind = memory ? FDATA_MEMORY : reader->no_lbr ? FDATA_SAMPLE : FDATA_BRANCH;
	if (line->kind == FDATA_BRANCH)
		line->to = second;
	if (!memory && reader->seen_memory)
		line->blemish = "record after the memory records";
	reader->seen_memory |= memory;
	reader->seen_record = true;
	return NULL;
}

static bool parse_header(FdataReader *reader, const Fields *fields, FdataLine *line)
{
	bool no_lbr = field_is(fields->at[0], "no_lbr");
	if (!no_lbr && !(fields->count == 1 && field_is(fields->at[0], "boltedcollection")))
		return false;
	bool *seen = no_lbr ? &reader->no_lbr : &reader->bolted;
	if (*seen) {
		line->kind = FDATA_NOISE;
		line->blemish = "repeated header";
	} else if (reader->seen_record) {
		line->kind = FDATA_TORN;
		line->blemish = "header of another kind of profile";
	} else {
		line->kind = no_lbr ? FDATA_NO_LBR : FDATA_BOLTED;
		if (no_lbr && reader->bolted)
			line->blemish = "no_lbr after boltedcollection";
		*seen = true;
	}
	return true;
}

static const char *blemish_of_form(const Line *text, const Fields *fields, bool comment)
{
	if (text->byte_order_mark)
		return "byte order mark";
	if (text->end == ENDS_CR)
		return "carriage return";
	if (fields->odd_spaces)
		return "tab or stray white space";
	if (comment)
		return "comment";
	return text->end == ENDS_WITH_FILE ? "no final newline" : NULL;
}

bool fdata_next(FdataReader *reader, FdataLine *line, GError **error)
{
	Line text;
	Fields fields;
	if (!line_reader_next(reader->lines, &text, error))
		return false;
	bool comment = split_fields(&text, &fields, reader->clean);
	*line = (FdataLine){.number = text.number, .clean = reader->clean->str};
	if (!fields.count) {
		line->kind = FDATA_NOISE;
		line->blemish = comment ? "comment" : "blank line";
		return true;
	}
	const char *torn = memchr(text.text, 0, text.length) ? "binary data" : NULL;
	if (!torn && !parse_header(reader, &fields, line))
		torn = parse_record(reader, &fields, line);
	if (torn)
		*line = (FdataLine){.number = text.number, .kind = FDATA_TORN, .blemish = torn};
	else if (line->blemish)
		line->is_misplaced = line->kind < FDATA_NOISE;
	else
		line->blemish = blemish_of_form(&text, &fields, comment);
	line->is_unended = fdata_is_record(line) && text.end == ENDS_WITH_FILE;
	return true;
}
