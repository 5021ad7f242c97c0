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

Future future_start(GThreadFunc work, gpointer data)
{
	GThread *thread = g_thread_try_new(NULL, work, data, NULL);
	return (Future){thread, thread ? NULL : work(data)};
}

gpointer future_wait(Future *future)
{
	if (future->thread)
		future->result = g_thread_join(g_steal_pointer(&future->thread));
	return future->result;
}
