/* Nothing is accused until its failure has repeated. */
#pragma once

#include "recover/inquiry.h"

/* The run that confirm_failure() waits for first. */
Request confirm_request(const Inquiry *inquiry, const Fault *fault);

/* Runs the fault's configuration again, and takes its stack and stage. False if it is flaky. */
bool confirm_failure(Inquiry *inquiry, Fault *fault);

/* Runs again a probe that failed. False if it is flaky. */
bool confirm_probe(const Inquiry *inquiry, Request probe);
