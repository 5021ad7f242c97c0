#include "report/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static void update_line(Progress *progress, const char *text)
{
	struct winsize window = {0};
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	glong width = window.ws_col ? window.ws_col - 1 : 79; /* A wrapped line cannot be erased. */
	g_autofree char *line = g_strconcat("boltguard: ", text, NULL);
	g_autofree char *printable = text_printable(line);
	g_autofree char *cut =
		g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), width));
	fprintf(stderr, ERASE_LINE "%s", cut);
	progress->line_is_open = true;
}

static void show_trial(void *context, const Trial *trial, const Command *command, unsigned number)
{
	Progress *progress = context;
	/* The first run is the user's own. If it is healthy, there is nothing to say. */
	if (trial->purpose == PURPOSE_OWN || (number <= 2 && !trial->failure && trial->plain))
		return;
	g_autofree char *label = trial_label(trial, command);
	g_autofree char *text = g_strdup_printf(
		"trial %u: %s (%.1f s): %s", number,
		trial->failure ? kind_id(trial->failure->kind) : "passes", trial->seconds, label);
	if (progress->on_terminal)
		update_line(progress, text);
	else
		say("%s", text);
}

Observer progress_observer(Progress *progress)
{
	*progress = (Progress){.on_terminal = isatty(STDERR_FILENO) &&
					      g_strcmp0(g_getenv("TERM"), "dumb") != 0};
	return (Observer){show_trial, progress};
}

void progress_finish(Progress *progress)
{
	if (progress->line_is_open)
		fputs(ERASE_LINE, stderr);
	progress->line_is_open = false;
}
