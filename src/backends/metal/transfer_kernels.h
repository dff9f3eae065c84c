/* The kernels of transfer.c, in Metal's language. The host reads the job's layout from here too. */

/* Each item moves one unit of 1, 2, 4 or 8 bytes. Places are in bytes. */
typedef struct {
    uint64_t unit;
    uint64_t units;
    uint64_t row_units;
    uint64_t grid_width; /* In items. */
    uint64_t to, to_pitch;
    uint64_t from, from_pitch;
    uint64_t pattern[2]; /* Of a fill: what each aligned 16 bytes are to hold. */
} transfer_job;

#ifdef __METAL_VERSION__

/* clang-format off */
#define AT(type, address) (*(device type *)(address))

static void store(device char *to, uint64_t unit, uint64_t value) {
    if (unit == 8)      AT(uint64_t, to) = value;
    else if (unit == 4) AT(uint32_t, to) = (uint32_t)value;
    else if (unit == 2) AT(uint16_t, to) = (uint16_t)value;
    else                AT(uint8_t, to) = (uint8_t)value;
}

static uint64_t load(device char *from, uint64_t unit) {
    if (unit == 8) return AT(uint64_t, from);
    if (unit == 4) return AT(uint32_t, from);
    if (unit == 2) return AT(uint16_t, from);
    return AT(uint8_t, from);
}

kernel void ebb_copy(constant transfer_job &job [[buffer(0)]], device char *to [[buffer(1)]],
                     device char *from [[buffer(2)]], uint3 position [[thread_position_in_grid]]) {
    uint64_t item = position.y * job.grid_width + position.x;
    uint64_t row = item < job.row_units ? 0 : item / job.row_units;
    uint64_t along = (item - row * job.row_units) * job.unit;
    if (item < job.units)
        store(to + job.to + row * job.to_pitch + along, job.unit,
              load(from + job.from + row * job.from_pitch + along, job.unit));
}

kernel void ebb_fill(constant transfer_job &job [[buffer(0)]], device char *to [[buffer(1)]],
                     uint3 position [[thread_position_in_grid]]) {
    uint64_t item = position.y * job.grid_width + position.x;
    uint64_t place = job.to + item * job.unit;
    if (item < job.units)
        store(to + place, job.unit, job.pattern[place / 8 % 2] >> (place % 8 * 8));
}
/* clang-format on */

#endif
