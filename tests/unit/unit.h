/* What every unit test includes. */
#pragma once

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#undef fail /* Ours is the one in support/error.h. */

/* The path of a temporary file, which is deleted at the end of its scope. */
typedef char TempFile;

static inline TempFile *temp_file(const char *bytes, gssize size)
{
	char *path = NULL;
	close(g_file_open_tmp(NULL, &path, NULL));
	assert_true(
		g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
	return path;
}

static inline void temp_file_free(TempFile *path)
{
	unlink(path);
	g_free(path);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempFile, temp_file_free)

/* Compares, and frees the first. */
#define assert_text(taken, expected)                                                               \
	do {                                                                                       \
		g_autofree char *text_ = (taken);                                                  \
		assert_non_null(text_);                                                            \
		assert_string_equal(text_, expected);                                              \
	} while (0)
