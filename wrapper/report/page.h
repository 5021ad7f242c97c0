/* Lines of text for people, safe to print whatever went into them. */
#pragma once

#include <glib.h>

typedef struct {
	GString *text;
	const char *prefix;
} Page;

void page_line(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An indented line with a label; nothing when `text` is NULL. */
void page_field(Page *page, const char *label, const char *text);
/* The same, and frees `text`. */
void page_taken_field(Page *page, const char *label, char *text);
