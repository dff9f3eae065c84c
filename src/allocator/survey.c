#include "allocator/survey.h"

#include "allocator/loans.h"
#include "base/error.h"
#include "os/huge_pages.h"
#include "os/system.h"

/* Growth and loans have paused if this many polls saw none. A program that fills its memory once
 * and ends should not pay for a survey, and a loan would undo one. */
#define QUIET_POLLS 2

/* Surveys are at least this far apart, and take at most a twentieth of the time. */
#define LEAST_SECONDS_APART 0.1
#define SECONDS_APART_PER_SECOND_TAKEN 20

void ebb_survey_note_mapping(const ebb_core *core, char *start, size_t size) {
    ebb_huge_pages choice = core->policy.huge_pages;
    if (choice != EBB_HUGE_PAGES_AUTO)
        ebb_advise_huge_pages(start, size, choice == EBB_HUGE_PAGES_ALWAYS);
}

static void collapse(char *start, size_t size, void *unused) {
    (void)unused;
    ebb_collapse_dense_pages(start, size);
}

static bool needs_surveys(const ebb_core *core) {
    return core->policy.huge_pages == EBB_HUGE_PAGES_AUTO && ebb_core_has_arrays_in_pages(core) &&
           core->budget.held_bytes >= EBB_HUGE_PAGE;
}

void ebb_survey(ebb_core *core) {
    if (needs_surveys(core))
        ebb_loans_visit_unlent_pages(core, collapse);
}

void ebb_survey_poll(ebb_core *core) {
    ebb_survey_schedule *schedule = &core->surveys;
    const uint64_t changes = core->budget.allocations + ebb_loans_made();
    if (schedule->changes_seen != changes) {
        schedule->changes_seen = changes;
        schedule->quiet_polls = 0;
        schedule->seconds_apart = schedule->least_seconds_apart;
        return;
    }
    double now = core->policy.last_poll;
    schedule->quiet_polls += schedule->quiet_polls < QUIET_POLLS;
    if (schedule->quiet_polls < QUIET_POLLS || now < schedule->last_end + schedule->seconds_apart ||
        !needs_surveys(core))
        return;
    ebb_survey(core);
    schedule->last_end = ebb_os_seconds();
    schedule->least_seconds_apart =
        LEAST_SECONDS_APART + SECONDS_APART_PER_SECOND_TAKEN * (schedule->last_end - now);
    schedule->seconds_apart = 2 * schedule->seconds_apart + schedule->least_seconds_apart;
}

ebb_status ebb_core_set_huge_pages(ebb_core *core, ebb_huge_pages choice) {
    if ((unsigned)choice > EBB_HUGE_PAGES_NEVER)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%d is not a choice. Pass EBB_HUGE_PAGES_AUTO, EBB_HUGE_PAGES_ALWAYS or "
                        "EBB_HUGE_PAGES_NEVER",
                        (int)choice);
    if (choice != core->policy.huge_pages && core->budget.held_bytes > 0)
        return ebb_fail(EBB_ERROR_STATE,
                        "it holds %s already. Choose before its first use, or "
                        "after a trim",
                        ebb_bytes_text(core->budget.held_bytes).chars);
    core->policy.huge_pages = choice;
    return EBB_OK;
}
