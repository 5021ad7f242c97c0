/* The help, and the parts of the manual that are generated from the program's tables. */
#pragma once

/* Topics: NULL, "hazards", and the Markdown and roff forms that the build uses. NULL if unknown. */
char *help_text(const char *topic);
