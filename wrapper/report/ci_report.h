/* The outcome for CI services, and in Markdown. Names and log lines stay text in each. */
#pragma once

#include "job/outcome.h"

char *junit_report(const Outcome *outcome);

/* Workflow commands of GitHub Actions. */
char *github_annotations(const Outcome *outcome);
char *github_summary(const Outcome *outcome);

/* A fenced block that `text` cannot break out of. */
char *markdown_block(const char *text);
