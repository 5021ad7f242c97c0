/* Keys by which equal commands and trials are known. */
#pragma once

#include "bolt/command.h"

/* 32 hex digits for a list of strings. */
char *key_digest(const Strings *parts);

/* Without the names of the main files and of side outputs: some builds choose them at random. */
Strings *key_argument_texts(const Command *command, const Arguments *arguments);

/* Adds the digest of a file. */
void key_add_content(Strings *parts, const char *path);
