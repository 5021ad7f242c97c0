#include "report/page.h"

#include <string.h>

enum { LABEL_WIDTH = 9, MOST_WORD_LINES = 8 };

/* Lines after the first are indented as far as `lead`, or by `hang`. */
static void put_text(Page *page, const char *lead, const char *text, int hang)
{
	g_autofree char *printable = text_printable(text);
	int indent = MAX((int)strlen(lead), hang);
	g_autoptr(Strings) lines = text_wrap(
		printable,
		page->width ? page->width - (glong)strlen(page->prefix) - indent : G_MAXLONG);
	for (guint i = 0; i < lines->len; i++)
		g_string_append_printf(page->text, "%s%-*s%s\n", *text || *lead ? page->prefix : "",
				       i ? indent : 0, i ? "" : lead,
				       (const char *)lines->pdata[i]);
}

void page_line(Page *page, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	put_text(page, "", text, 2);
}

void page_field(Page *page, const char *label, const char *text)
{
	g_autofree char *labelled = g_strconcat(label, *label ? ":" : "", NULL);
	g_autofree char *lead = g_strdup_printf("  %-*s ", LABEL_WIDTH, labelled);
	if (text)
		put_text(page, lead, text, 0);
}

void page_taken_field(Page *page, const char *label, char *text)
{
	g_autofree char *owned = text;
	page_field(page, label, owned);
}

bool page_words(Page *page, const char *label, const Strings *words)
{
	enum { LONGEST_LINE = 4000, MARGINS = 6 };
	g_autofree char *whole = shell_line(words);
	if (strlen(whole) <=
	    (page->width ? page->width - strlen(page->prefix) - LABEL_WIDTH - 3 : LONGEST_LINE)) {
		page_field(page, label, *whole ? whole : "(none)");
		return true;
	}
	g_autoptr(GString) block = g_string_new("   ");
	size_t start = 0, count = 1;
	for (guint i = 0; i < words->len; i++) {
		g_autofree char *quoted = shell_word(words->pdata[i]);
		g_autofree char *word = text_printable(quoted);
		if (strlen(word) + MARGINS > (size_t)page->width)
			return false;
		if (block->len - start + strlen(word) + strlen("  \\") > (size_t)page->width) {
			start = g_string_append(block, " \\\n")->len;
			g_string_append(block, "   ");
			count++;
		}
		g_string_append_printf(block, " %s", word);
	}
	if (count > MOST_WORD_LINES)
		return false;
	page_line(page, "  %s:", label);
	g_string_append_printf(page->text, "%s\n", block->str);
	return true;
}
