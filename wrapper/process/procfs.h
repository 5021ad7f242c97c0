/* What /proc says about other processes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Of a process and its descendants. */
uint64_t procfs_resident_bytes(pid_t process);

/* By a signal, such as that of Ctrl-Z. */
bool procfs_is_stopped(pid_t process);

/* Every child of this process, as pid_t. */
GArray *procfs_our_children(void);

/* A thread that is running, else the main one. */
pid_t procfs_busy_thread(pid_t process);
