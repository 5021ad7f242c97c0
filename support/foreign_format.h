/* Files that stand where their contents should be. */
#pragma once

/* What the file is and how to get at its contents, to follow "FILE is"; or NULL. */
const char *file_foreign_format(const char *path);
