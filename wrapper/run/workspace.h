/* A private scratch folder. One that a killed boltguard left is removed by the next. */
#pragma once

#include <glib.h>

typedef struct {
	char *root; /* Absolute. */
	int lock;
	unsigned folders;
} Workspace;

Workspace *workspace_new(const char *parent, GError **error);
void workspace_free(Workspace *workspace);

/* A new empty folder inside. */
char *workspace_folder(Workspace *workspace, GError **error);

/* A path beside the workspace, in its parent, that is removed with it. */
char *workspace_sibling(const Workspace *workspace);
