/* What this machine, and the cgroup that we are in, can hold. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* By CPU affinity and cgroup quota; at least 1. */
unsigned resources_cores(void);

/* Bytes that can still be taken; UINT64_MAX when unknown. */
uint64_t resources_free_memory(bool with_swap);

/* The cgroup limits for a membership list as in /proc/self/cgroup, under a mount point. */
typedef struct {
	double cores; /* INFINITY when there is no quota. */
	uint64_t free_memory;
} CgroupLimits;

CgroupLimits resources_cgroup_limits(const char *membership, const char *mount);
