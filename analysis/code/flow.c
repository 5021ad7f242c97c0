#include "analysis/code/flow.h"

Flow flow_new(void)
{
	return (Flow){g_array_new(FALSE, FALSE, sizeof(Edge)),
		      g_array_new(FALSE, FALSE, sizeof(Edge)),
		      g_array_new(FALSE, FALSE, sizeof(Match)), 0};
}

void flow_clear(Flow *flow)
{
	g_clear_pointer(&flow->jumps, g_array_unref);
	g_clear_pointer(&flow->targets, g_array_unref);
	g_clear_pointer(&flow->no_returns, g_array_unref);
}
