#include "array/fill.h"
#include "device/workspace.h"
#include "loops/move.h"
#include "ops/operation.h"
#include "ops/random/draws.h"
#include "os/system.h"

typedef struct {
    ebb_random_state state;
    /* 0 before the first use, and SEEDED after the user has set the state. Else it tells the
     * process that drew the seed, so that a forked child draws its own. */
    unsigned origin;
} seeded_state;
static EBB_THREAD_LOCAL(seeded_state) own_generator;
#define SEEDED UINT_MAX

void ebb_set_random_state(ebb_random_state given) {
    EBB_OWN(own_generator).state = given;
    EBB_OWN(own_generator).origin = SEEDED;
}

void ebb_seed(uint64_t seed) {
    ebb_set_random_state(ebb_random_key(seed));
}

ebb_random_state ebb_get_random_state(void) {
    if (EBB_OWN(own_generator).origin != SEEDED &&
        EBB_OWN(own_generator).origin != ebb_fork_depth() + 1) {
        EBB_OWN(own_generator).state = (ebb_random_state){ebb_os_entropy(), ebb_os_entropy(), 0};
        EBB_OWN(own_generator).origin = ebb_fork_depth() + 1;
    }
    return EBB_OWN(own_generator).state;
}

ebb_random_state ebb_next_random_key(void) {
    const ebb_random_state key = ebb_random_subkey(ebb_get_random_state(), 0);
    EBB_OWN(own_generator).state.position++;
    return key;
}

static const struct {
    const char *verb;
    const ebb_variant *variants;
} distributions[] = {
    [EBB_INTERNAL_UNIFORM] = {"draw uniform numbers", ebb_uniform_variants},
    [EBB_INTERNAL_NORMAL] = {"draw normal numbers", ebb_normal_variants},
    [EBB_INTERNAL_INTEGERS] = {"draw integers", ebb_integer_variants},
};

typedef struct {
    ebb_internal_distribution kind;
    const ebb_variant *variant;
    int64_t per_block;
    generator from;
} drawing;

static ebb_status check_range(int64_t low, int64_t high, ebb_dtype dtype) {
    bool is_signed = ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED;
    size_t bits = ebb_smaller(8 * ebb_dtype_size(dtype) - is_signed, 63);
    int64_t largest = INT64_MAX >> (63 - bits);
    if (low >= high)
        return ebb_fail(EBB_ERROR_ARGUMENT, "there is none from %" PRId64 " up to %" PRId64, low,
                        high);
    if (low < (is_signed ? -largest - 1 : 0) || high - 1 > largest)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s cannot hold all from %" PRId64 " up to %" PRId64,
                        ebb_dtype_name(dtype), low, high);
    return EBB_OK;
}

static ebb_status prepare(drawing *asked, ebb_dtype dtype) {
    bool of_integers = asked->kind == EBB_INTERNAL_INTEGERS;
    EBB_TRY(ebb_pick_variant(distributions[asked->kind].variants, dtype, &asked->variant));
    asked->per_block = of_integers ? 1 : dtype == EBB_F32 ? 4 : 2;
    return of_integers ? check_range(asked->from.low, asked->from.high, dtype) : EBB_OK;
}

/* Points the drawing at this thread's next block. Gives the blocks that so many elements take. */
static int64_t aim(drawing *asked, int64_t length) {
    asked->from.key = ebb_get_random_state();
    return ((length - 1) >> __builtin_ctzll((uint64_t)asked->per_block)) + 1;
}

static ebb_status launch(const drawing *asked, ebb_stream *stream, const ebb_array *vector,
                         int64_t blocks, const ebb_array *replays) {
    return ebb_bind_and_run(
        ebb_builtin_job(asked->variant->builtin, stream, ebb_internal_box_1(blocks)),
        (const void *[]){vector, &asked->from, replays});
}

static ebb_array emptied(ebb_array vector) {
    vector.dims[0] = 0;
    return vector;
}

/* The counter is cleared on a stream of its own, so that the graph does not clear it again. */
static ebb_status make_counter(ebb_stream *stream, ebb_block *block) {
    ebb_stream *beside;
    EBB_TRY(ebb_stream_open(stream->device, &beside));
    *block = ebb_block_empty(beside, EBB_MEMORY_DEVICE);
    ebb_status status = ebb_block_allocate_once(block, sizeof(uint64_t));
    const ebb_array counter = ebb_scratch_vector(block, 0, EBB_U64, 1);
    if (status == EBB_OK)
        status = ebb_array_fill_number(&counter, 0);
    if (status == EBB_OK)
        status = ebb_stream_finish(beside);
    if (status == EBB_OK)
        ebb_block_hand_over(block, stream);
    else
        ebb_block_free(block);
    ebb_stream_release(beside);
    return status;
}

/* The graph holds the counter, so its release takes effect when the graph ends. */
static ebb_status draw_in_graph(const drawing *asked, ebb_stream *stream, const ebb_array *vector,
                                int64_t blocks) {
    ebb_block block;
    EBB_TRY(make_counter(stream, &block));
    const ebb_array replays = ebb_scratch_vector(&block, 0, EBB_U64, 1);
    const ebb_array nothing = emptied(*vector);
    ebb_status status = launch(asked, stream, vector, blocks, &replays);
    if (status == EBB_OK)
        status = launch(asked, stream, &nothing, 1, &replays);
    ebb_block_release(&block);
    return status;
}

static ebb_status draw_vector(const drawing *asked, ebb_stream *stream, const ebb_array *vector,
                              int64_t blocks) {
    uint64_t capture;
    EBB_TRY(ebb_stream_find_capture(stream, &capture));
    if (capture)
        return draw_in_graph(asked, stream, vector, blocks);
    const ebb_array no_replays = emptied(*vector);
    return launch(asked, stream, vector, blocks, &no_replays);
}

/* For a view that the kernel cannot take. */
static ebb_status draw_through_workspace(const drawing *asked, ebb_stream *stream,
                                         const ebb_array *array, int64_t blocks) {
    size_t bytes;
    ebb_array packed = ebb_array_packed_like(array, NULL, &bytes);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(stream, bytes, &workspace));
    ebb_array drawn = ebb_scratch_vector(&workspace->block, 0, array->dtype, ebb_length(*array));
    ebb_array_place(&packed, &workspace->block, 0);
    ebb_status status = draw_vector(asked, stream, &drawn, blocks);
    if (status == EBB_OK)
        status = ebb_move_with(array, &packed, ebb_copy_by_formula);
    ebb_workspace_put_back(workspace);
    return status;
}

static ebb_status draw(const drawing *asked, ebb_stream *stream, const ebb_array *array,
                       int64_t blocks) {
    /* The CPU's loop for any stride fuses no multiply with an add, and would give other normals. */
    const bool may_have_gaps =
        array->rank == 1 && !(asked->kind == EBB_INTERNAL_NORMAL && ebb_stream_is_host(stream));
    if (!may_have_gaps && !ebb_is_contiguous(*array))
        return draw_through_workspace(asked, stream, array, blocks);
    const ebb_array vector = array->rank == 1 ? *array : ebb_reshape(*array, ebb_length(*array));
    return draw_vector(asked, stream, &vector, blocks);
}

static ebb_status run(ebb_operation *operation, drawing *asked, const ebb_array *array) {
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(prepare(asked, array->dtype));
    if (ebb_array_is_empty(array))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    const int64_t blocks = aim(asked, ebb_length(*array));
    EBB_TRY(draw(asked, operation->stream, array, blocks));
    EBB_OWN(own_generator).state.position += (uint64_t)blocks;
    return EBB_OK;
}

/* All the kernels' forms have one layout. */
static bool draw_short_run(drawing *asked, const ebb_array *array) {
    const int64_t length = (int64_t)ebb_short_run_length(array, true);
    if (length == 0 || length >= EBB_PARALLEL_BLOCKS || asked->kind == EBB_INTERNAL_INTEGERS ||
        (array->dtype != EBB_F64 && array->dtype != EBB_F32))
        return false;
    prepare(asked, array->dtype);
    const int64_t blocks = aim(asked, length);
    const ebb_internal_box range = ebb_internal_box_1(blocks);
    const struct {
        EBB_ARRAY(uint8_t, 1) out;
        generator from;
        EBB_ARRAY(uint64_t, 1) no_replays;
    } form = {{.internal_data = array->data, {length}, {1}}, .from = asked->from};
    asked->variant->builtin->host_code[ebb_level].loops[0](&form, &range);
    ebb_count_launch_on(array);
    EBB_OWN(own_generator).state.position += (uint64_t)blocks;
    return true;
}

static ebb_status fill(const ebb_array *array, drawing asked) {
    if (draw_short_run(&asked, array))
        return EBB_OK;
    ebb_operation operation = {distributions[asked.kind].verb, 1,
                               .operands = {{"the array", array}}};
    return ebb_operation_end(&operation, run(&operation, &asked, array));
}

ebb_status ebb_fill_rand(ebb_array array) {
    return fill(&array, (drawing){.kind = EBB_INTERNAL_UNIFORM});
}

ebb_status ebb_fill_randn(ebb_array array) {
    return fill(&array, (drawing){.kind = EBB_INTERNAL_NORMAL});
}

ebb_status ebb_fill_randint(ebb_array array, int64_t low, int64_t high) {
    return fill(&array, (drawing){.kind = EBB_INTERNAL_INTEGERS, .from = {.low = low, high}});
}

ebb_array ebb_internal_random(ebb_scope scope, ebb_internal_distribution kind, int count,
                              const int64_t *list, const char *site) {
    ebb_dtype dtype = (ebb_dtype)list[0];
    int first_dim = kind == EBB_INTERNAL_INTEGERS ? 3 : 1;
    drawing asked = {.kind = kind};
    if (kind == EBB_INTERNAL_INTEGERS)
        asked.from = (generator){.low = list[1], list[2]};
    ebb_status status = prepare(&asked, dtype);
    if (status != EBB_OK)
        return ebb_result_or_raise(ebb_explain(status, "cannot %s", distributions[kind].verb), NULL,
                                   site);
    ebb_array array = ebb_internal_acquire(scope, dtype, count - first_dim, list + first_dim,
                                           EBB_INTERNAL_MUST, site);
    return array.dtype ? ebb_result_or_raise(fill(&array, asked), &array, site) : array;
}
