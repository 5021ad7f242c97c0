/* What `explain` prints. */
#pragma once

#include "explain/explanation.h"
#include "report/page.h"

void explanation_write(Page *page, const Explanation *explanation);
