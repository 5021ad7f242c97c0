/* The result for CI services, and in Markdown. Names and log lines stay text in each. */
#pragma once

#include "recover/result.h"

char *junit_report(const Result *result);

/* Workflow commands of GitHub Actions. */
char *github_annotations(const Result *result);
char *github_summary(const Result *result);

/* A fenced block that `text` cannot break out of. */
char *markdown_block(const char *text);
