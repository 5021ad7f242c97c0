/* The one engine behind the drop-in, `bisect` and `check`: run the command, and rescue it. */
#pragma once

#include "recover/rescue.h"
#include "recover/result.h"

typedef struct {
	Lab *lab;
	Cache *cache;
	Inquiry inquiry;
	Config *own; /* The user's command as it is. */
	char *file; /* The verified output, in the workspace; NULL when there is none to publish. */
} Job;

/* The result refers to the job, so it is rendered before the job is freed. */
Job *job_run(Result *result, Program *bolt, Observer observer, GError **error);

/* Puts the output in place. A step of its own, since `-o` may name a file that a report needs. */
bool job_publish(const Job *job, GError **error);

void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)
