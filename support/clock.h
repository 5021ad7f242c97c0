/* Time for limits and budgets. */
#pragma once

/*
 * Monotonic seconds, less those that this process spent stopped, as by Ctrl-Z. A stop is seen only
 * while SIGCONT is blocked, and it takes with it the time since the call before.
 */
double now_seconds(void);
