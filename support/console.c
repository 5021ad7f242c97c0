#include "support/console.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/text.h"

#define ERASE_LINE "\r\033[K"

static bool status_is_shown;

void say(const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *printable = text_printable(text);
	console_show_status(NULL);
	fprintf(stderr, "boltguard: %s\n", printable);
}

void say_wrapped(const char *format, ...)
{
	enum { ROOM = 67 }; /* Of 80 columns, after the prefix and an indent. */
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *printable = text_printable(text);
	g_autoptr(Strings) lines = text_wrap(printable, ROOM);
	for (guint i = 0; i < lines->len; i++)
		say("%s%s", i ? "  " : "", (const char *)lines->pdata[i]);
}

void console_show_status(const char *text)
{
	if (status_is_shown)
		fputs(ERASE_LINE, stderr);
	status_is_shown = text && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	if (!status_is_shown)
		return;

	struct winsize window = {0};
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	glong width = window.ws_col ? window.ws_col - 1 : 79; /* A wrapped line cannot be erased. */
	g_autofree char *line = g_strconcat("boltguard: ", text, NULL);
	g_autofree char *printable = text_printable(line);
	g_autofree char *cut =
		g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), width));
	fputs(cut, stderr);
}
