/* Sharing a job among OpenMP's threads. */
#include "kernel/job.h"

/* The outermost that shares out evenly enough, so that threads keep whole rows. Else the longest.
 */
static int axis_to_share(const ebb_internal_box *box, int threads) {
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (box->end[axis] % threads == 0 || box->end[axis] >= 8 * (int64_t)threads)
            return axis;
        if (box->end[axis] > box->end[longest])
            longest = axis;
    }
    return longest;
}

static int64_t share_start(int64_t length, int thread, int threads) {
    int64_t longer_shares = length % threads;
    return length / threads * thread + (thread < longer_shares ? thread : longer_shares);
}

void ebb_internal_run_share(const ebb_job *job, int thread, int threads) {
    ebb_internal_box share = job->box;
    int axis = axis_to_share(&job->box, threads);
    share.first[axis] = share_start(job->box.end[axis], thread, threads);
    share.end[axis] = share_start(job->box.end[axis], thread + 1, threads);
    job->kernel->loops[job->binding.is_strided](job->form, &share);
}
