/* Lines of text for people, safe to print whatever went into them. */
#pragma once

#include "support/text.h"

enum { TERMINAL_WIDTH = 80 };

typedef struct {
	GString *text;
	const char *prefix;
	glong width; /* At which text is wrapped, or 0. */
} Page;

void page_line(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An indented line with a label; nothing when `text` is NULL. */
void page_field(Page *page, const char *label, const char *text);
/* The same, and frees `text`. */
void page_taken_field(Page *page, const char *label, char *text);
/* Words to paste into a shell, so lines of their own have no prefix. False if they are too long. */
bool page_words(Page *page, const char *label, const Strings *words);
