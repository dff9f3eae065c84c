#include "ops/shares.h"

#include "launch/team.h"

typedef struct {
    ebb_team_work team;
    int64_t count;
    ebb_share_runner *run;
    void *context;
} shared_pieces;

static void run_share(const ebb_team_work *team, int thread, int threads) {
    const shared_pieces *all = (const shared_pieces *)team;
    const int64_t first = ebb_share_start(all->count, thread, threads);
    const int64_t end = ebb_share_start(all->count, thread + 1, threads);
    if (first < end)
        all->run(all->context, first, end);
}

void ebb_share_pieces(int64_t count, bool is_worth_threads, ebb_share_runner *run, void *context) {
    if (is_worth_threads && count > 1)
        ebb_spread((ebb_threads){ebb_spread_over_threads, 0},
                   &(shared_pieces){{.run = run_share}, count, run, context}.team);
    else if (count > 0)
        run(context, 0, count);
}
