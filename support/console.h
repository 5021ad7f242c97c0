/* Our own lines on standard error. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Prints "boltguard: " and one printable line. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The same on lines that fit a terminal. */
void say_wrapped(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* On a terminal, shows a line until the next one replaces it; NULL erases it. */
void console_show_status(const char *text);
