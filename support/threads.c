#include "support/threads.h"

void threads_run(unsigned count, GThreadFunc work, gpointer data)
{
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	for (unsigned i = 1; i < count; i++)
		g_ptr_array_add(others, g_thread_try_new(NULL, work, data, NULL));
	work(data);
	for (guint i = 0; i < others->len; i++)
		if (others->pdata[i])
			g_thread_join(others->pdata[i]);
}
