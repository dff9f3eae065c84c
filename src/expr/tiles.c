#include "expr/tiles.h"

#include "launch/transpose.h"
#include "loops/bypass.h"
#include "loops/plane.h"

#include <stdalign.h>
#include <string.h>

/* `make bench ONLY=expressions` has set the numbers in this file. */

/* A port whose elements have gaps, or repeat, goes through a buffer. They share this much. */
#define BUFFER_BYTES (24 * EBB_KIB)
#define MOST_BUFFERED_COLUMNS 1024
#define MOST_JOINED_POINTS 2048

/* Shorter rows are joined in the buffers, since starting each would take longer than that. */
#define SHORT_ROW 64

/* So are rows of up to this length, unless that would add a copy of each element. */
#define ROW_WORTH_JOINING 384

const int64_t ebb_origin_of_indices;

EBB_INTERNAL_INLINE void run_steps(const ebb_schedule *schedule, ebb_action ending,
                                   ebb_step_place places[], size_t length) {
    const ebb_step *end = schedule->steps + schedule->step_count;
    for (const ebb_step *step = schedule->steps; step < end; step++) {
        if (!step->loop) {
            ebb_run_chain(schedule->instructions + step->first_instruction, step->count,
                          step->endings[step + 1 == end ? ending - EBB_DO_STORE_AND_STOP : 0],
                          places, length * step->sizes[0]);
            continue;
        }
        ebb_track tracks[EBB_MOST_PARAMETERS];
        for (int i = 0; i < step->count; i++) {
            ebb_step_place *place = &places[step->places[i]];
            tracks[i] = (ebb_track){step->sizes[i] ? place->start : (char *)&place->value,
                                    step->sizes[i], 0};
        }
        step->loop(tracks, length, 1);
    }
}

/* The elements before the first cache line of the ending port. */
static size_t count_head(const ebb_routine *routine, const ebb_step_place *ports) {
    const int port = routine->ending_port;
    return -(uintptr_t)ports[port].start % EBB_LINE / routine->ports[port].size;
}

void ebb_run_tiles(const ebb_tiling *tiling, size_t length) {
    const ebb_routine *routine = tiling->routine;
    ebb_step_place *ports = tiling->places + routine->first_port,
                   *temporaries = ports + routine->port_count;
    const size_t count = (size_t)(tiling->places + routine->place_count - temporaries);
    const size_t tile_bytes =
        ebb_round_up(ebb_smaller(routine->tile, length) * routine->widest, EBB_LINE);
    alignas(EBB_LINE) char room[count * tile_bytes + 1];
    for (size_t i = 0; i < count; i++)
        temporaries[i].start = room + i * tile_bytes;
    const bool tallies = tiling->ending == EBB_DO_TALLY_AND_STOP;
    size_t head = tiling->ending == EBB_DO_BYPASS_AND_STOP ? count_head(routine, ports) : 0;
    for (;; head = 0) {
        size_t done = ebb_smaller(length, head > 0 ? head : routine->tile);
        const bool chains = done >= routine->turn;
        if (chains && routine->is_one_chain)
            done = length;
        if (chains && (tiling->is_in_place || tiling->ending != EBB_DO_STORE_AND_STOP))
            done = ebb_round_down(done, routine->turn);
        if (tallies && !chains)
            ports[routine->ending_port].start += ebb_turn_bytes;
        run_steps(chains ? &routine->chained : &routine->plain, tiling->ending, tiling->places,
                  done);
        length -= done;
        if (length == 0)
            return;
        for (int i = 0; i < routine->port_count; i++)
            ports[i].start +=
                tallies && i == routine->ending_port ? 0 : done * routine->ports[i].size;
    }
}

typedef struct {
    ebb_track buffer;    /* Its data is NULL if the steps use the port's own elements. */
    const char *holding; /* The start of the elements that the buffer has already. */
} passage;

typedef struct {
    const ebb_tiling *tiling;
    const ebb_track *tracks;
    passage *passages;
    size_t columns, rows; /* Of a whole tile. */
    bool joins_rows;
} plane;

static ebb_track part_of(const ebb_track *track, size_t row, size_t column) {
    return (ebb_track){track->data + row * track->pitch + column * track->step, track->step,
                       track->pitch};
}

static void write_indices(ebb_track to, ebb_track from, size_t columns, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        int64_t *indices = (int64_t *)(to.data + row * to.pitch);
        size_t offset = (uintptr_t)from.data - (uintptr_t)&ebb_origin_of_indices + row * from.pitch;
        for (size_t i = 0; i < columns; i++, offset += from.step)
            indices[i] = (int64_t)(offset / sizeof(int64_t));
    }
}

static void fill_buffer(const ebb_port *port, passage *way, ebb_track from, size_t columns,
                        size_t rows) {
    if (port->is_index)
        write_indices(way->buffer, from, columns, rows);
    else if (from.pitch < from.step && ebb_can_transpose(&from, port->size))
        way->buffer = ebb_transpose_into(way->buffer.data, &from, columns, rows);
    else
        ebb_map_plane(port->copy, (ebb_track[]){way->buffer, from}, columns, rows, false);
}

static void run_tile(const plane *all, size_t row, size_t column, size_t columns, size_t rows) {
    const ebb_routine *routine = all->tiling->routine;
    for (int i = 0; i < routine->port_count; i++) {
        passage *way = &all->passages[i];
        const ebb_track part = part_of(&all->tracks[i], row, column);
        if (!way->buffer.data || !(routine->ports[i].role & EBB_READ) || way->holding == part.data)
            continue;
        fill_buffer(&routine->ports[i], way, part, columns, rows);
        way->holding = columns == all->columns ? part.data : NULL;
    }
    for (size_t line = 0; line < (all->joins_rows ? 1 : rows); line++) {
        for (int i = 0; i < routine->port_count; i++)
            all->tiling->places[routine->first_port + i].start =
                all->passages[i].buffer.data ? part_of(&all->passages[i].buffer, line, 0).data
                                             : part_of(&all->tracks[i], row + line, column).data;
        ebb_run_row(all->tiling, all->joins_rows ? rows * columns : columns);
    }
    for (int i = 0; i < routine->port_count; i++)
        if (all->passages[i].buffer.data && routine->ports[i].role & EBB_WRITTEN)
            ebb_map_plane(
                routine->ports[i].copy,
                (ebb_track[]){part_of(&all->tracks[i], row, column), all->passages[i].buffer},
                columns, rows, false);
}

static bool needs_buffer(const plane *all, int number, size_t columns) {
    const ebb_port *port = &all->tiling->routine->ports[number];
    const ebb_track *track = &all->tracks[number];
    return port->role && (port->is_index || (columns > 1 && track->step != port->size) ||
                          (all->joins_rows && track->pitch != columns * port->size));
}

/* A tile takes a cache line of each column of a transposed port. More rows would make them shorter,
 * and the processor fetches ahead only along long ones. */
static size_t rows_for_whole_lines(const plane *all) {
    const ebb_routine *routine = all->tiling->routine;
    size_t rows = 1;
    for (int i = 0; i < routine->port_count; i++)
        if (!routine->ports[i].is_index && all->tracks[i].pitch > 0 &&
            all->tracks[i].pitch < all->tracks[i].step)
            rows = ebb_larger(rows, EBB_LINE / (size_t)routine->ports[i].size);
    return rows;
}

static void choose_tile(plane *all, size_t columns, size_t rows, size_t bytes_per_point) {
    const size_t most = ebb_larger(BUFFER_BYTES / bytes_per_point, 1);
    all->joins_rows &= columns <= most;
    if (all->joins_rows) {
        all->columns = columns;
        all->rows =
            ebb_smaller(rows, ebb_larger(ebb_smaller(most, MOST_JOINED_POINTS) / columns, 1));
        return;
    }
    all->rows = ebb_smaller(ebb_smaller(rows, rows_for_whole_lines(all)), most);
    const size_t room = ebb_smaller(most / all->rows, MOST_BUFFERED_COLUMNS);
    all->columns = ebb_smaller(columns, room >= EBB_LINE ? ebb_round_down(room, EBB_LINE) : room);
}

__attribute__((noinline)) static void run_through_buffers(plane all, size_t columns, size_t rows,
                                                          size_t bytes_per_point) {
    const ebb_routine *routine = all.tiling->routine;
    choose_tile(&all, columns, rows, bytes_per_point);
    passage passages[routine->port_count];
    alignas(EBB_LINE) char
        room[all.columns * all.rows * bytes_per_point + (size_t)routine->port_count * EBB_LINE];
    char *next = room;
    for (int i = 0; i < routine->port_count; i++) {
        const size_t size = routine->ports[i].size;
        const bool has_buffer = needs_buffer(&all, i, columns);
        passages[i] = (passage){{has_buffer ? next : NULL, size, all.columns * size}, NULL};
        next += has_buffer ? ebb_round_up(all.columns * all.rows * size, EBB_LINE) : 0;
    }
    all.passages = passages;
    for (size_t row = 0; row < rows; row += all.rows)
        for (size_t column = 0; column < columns; column += all.columns)
            run_tile(&all, row, column, ebb_smaller(all.columns, columns - column),
                     ebb_smaller(all.rows, rows - row));
}

static bool should_join(const ebb_routine *routine, const ebb_track tracks[], size_t columns) {
    for (int i = 0; columns >= SHORT_ROW && i < routine->port_count; i++) {
        const size_t size = routine->ports[i].size, pitch = tracks[i].pitch;
        if (pitch != 0 &&
            (tracks[i].step == size ? pitch != columns * size : pitch < tracks[i].step))
            return false;
    }
    return columns < ROW_WORTH_JOINING;
}

void ebb_run_plane(const ebb_tiling *tiling, const ebb_track tracks[], size_t columns,
                   size_t rows) {
    const ebb_routine *routine = tiling->routine;
    const plane all = {tiling, tracks,
                       .joins_rows = rows > 1 && should_join(routine, tracks, columns)};
    size_t bytes_per_point = 0;
    for (int i = 0; i < routine->port_count; i++)
        bytes_per_point += needs_buffer(&all, i, columns) ? routine->ports[i].size : 0;
    if (bytes_per_point > 0) {
        run_through_buffers(all, columns, rows, bytes_per_point);
        return;
    }
    for (size_t row = 0; row < (all.joins_rows ? 1 : rows); row++) {
        for (int i = 0; i < routine->port_count; i++)
            tiling->places[routine->first_port + i].start = tracks[i].data + row * tracks[i].pitch;
        ebb_run_row(tiling, all.joins_rows ? rows * columns : columns);
    }
}

void ebb_aim_at_number(ebb_track tracks[], const ebb_iterator *all, const ebb_cursor cursors[],
                       int count, size_t number) {
    for (int i = 0; i < count; i++)
        tracks[i] =
            (ebb_track){cursors[i].array->data, cursors[i].pitches[0], cursors[i].pitches[1]};
    for (int axis = 0; number > 0; axis++) {
        const bool is_last = number < all->dims[axis];
        const size_t index = is_last ? number : number % all->dims[axis];
        number = is_last ? 0 : number / all->dims[axis];
        for (int i = 0; i < count; i++)
            tracks[i].data += index * cursors[i].pitches[axis];
    }
}

void ebb_run_range(const ebb_tiling *tiling, const ebb_iterator *all, const ebb_cursor cursors[],
                   int count, char *const rest[], size_t first, size_t end) {
    const ebb_routine *routine = tiling->routine;
    const size_t length = all->dims[0];
    ebb_track tracks[routine->port_count];
    memset(tracks, 0, sizeof tracks);
    for (size_t next = first; next < end;) {
        const size_t row = all->rank > 1 ? next / length : 0;
        const size_t columns = ebb_smaller((row + 1) * length, end) - next;
        const size_t rows = columns < length ? 1
                                             : ebb_smaller((end - next) / length,
                                                           all->dims[1] - row % all->dims[1]);
        ebb_aim_at_number(tracks, all, cursors, count, next);
        for (int i = count; i < routine->port_count; i++) {
            const size_t size = routine->ports[i].size;
            tracks[i] = (ebb_track){rest[i - count] + (next - first) * size, size, columns * size};
        }
        ebb_run_plane(tiling, tracks, columns, rows);
        next += columns * rows;
    }
}
