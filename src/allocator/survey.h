/* When an allocator's memory gets huge pages, on the CPU.
 *
 * With huge pages from the start, one written byte makes 2 MiB resident. So by default memory
 * starts with the system's own choice, and a *survey* later moves the dense parts of it into huge
 * pages. A survey comes at a poll, once growth and loans have paused, and then at ever longer
 * intervals. */
#ifndef EBB_ALLOCATOR_SURVEY_H
#define EBB_ALLOCATOR_SURVEY_H

#include "allocator/core.h"

/* Call for pages that were just mapped. Applies EBB_HUGE_PAGES_ALWAYS or EBB_HUGE_PAGES_NEVER. */
void ebb_survey_note_mapping(const ebb_core *core, char *start, size_t size);

/* Call after ebb_policy_poll, unless the allocator is frozen. Surveys if a survey is due. */
void ebb_survey_poll(ebb_core *core);

/* Surveys now, if the allocator's setting and mode call for surveys. */
void ebb_survey(ebb_core *core);

/* Fails if the allocator holds memory, since advice that was given cannot be taken back. */
ebb_status ebb_core_set_huge_pages(ebb_core *core, ebb_huge_pages choice);

#endif
