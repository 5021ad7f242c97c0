#include "report/page.h"

#include "support/text.h"

void page_line(Page *page, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *printable = text_printable(text);
	g_string_append_printf(page->text, "%s%s\n", *text ? page->prefix : "", printable);
}

void page_field(Page *page, const char *label, const char *text)
{
	g_autofree char *labelled = g_strconcat(label, *label ? ":" : "", NULL);
	if (text)
		page_line(page, "  %-9s %s", labelled, text);
}

void page_taken_field(Page *page, const char *label, char *text)
{
	g_autofree char *owned = text;
	page_field(page, label, owned);
}
