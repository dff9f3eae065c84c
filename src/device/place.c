#include "device/place.h"

#include "base/error.h"
#include "base/settings.h"
#include "os/sizes.h"

#include <string.h>

/* In place of NULL, which would be the CPU. */
#define NO_DEVICE "none"

/* Takes the text up to the next colon. Leaves the rest NULL after the last part. */
static ebb_word next_part(const char **rest) {
    const char *start = *rest;
    size_t length = strcspn(start, ":");
    *rest = start[length] ? start + length + 1 : NULL;
    return ebb_trim(start, length);
}

static ebb_status read_suffixes(const char *rest, int *number, ebb_memory *memory) {
    for (bool first = true; rest; first = false) {
        ebb_word part = next_part(&rest);
        int kind = ebb_word_index(part, ebb_memory_names);
        if (first && ebb_word_count(part, number))
            continue;
        if (kind >= 0 && !rest)
            *memory = (ebb_memory)kind;
        else
            return ebb_fail(EBB_ERROR_ARGUMENT,
                            "\"%.*s\" is out of place. After the back end may come a device "
                            "number, then a kind of memory (%s), as in \"cuda:1:pinned\"",
                            part.length, part.start, ebb_choices_text(ebb_memory_names).chars);
    }
    return EBB_OK;
}

/* Gives the first back end's GPUs. Each back end lists its GPUs before its other devices. */
static ebb_status find_gpus(ebb_device_list *gpus) {
    char reasons[EBB_MESSAGE_SIZE] = "";
    for (int i = 1; ebb_backends[i]; i++) {
        ebb_status status = ebb_open_backend(i, gpus);
        while (gpus->count > 0 && !gpus->first[gpus->count - 1].facts.is_gpu)
            gpus->count--;
        if (gpus->count > 0)
            return EBB_OK;
        size_t length = strlen(reasons);
        snprintf(reasons + length, sizeof reasons - length, "\n  %s: %s", ebb_backends[i]->name,
                 status == EBB_OK ? "none of its devices is a GPU" : ebb_last_error());
    }
    return ebb_fail(EBB_ERROR_UNAVAILABLE, "no GPU was found%s", reasons);
}

static ebb_status find_devices(ebb_word family, ebb_device_list *devices) {
    const char *choices[EBB_MAX_BACKENDS + 2] = {"gpu"};
    for (int i = 0; ebb_backends[i]; i++)
        choices[i + 1] = ebb_backends[i]->name;
    int choice = ebb_word_index(family, choices);
    if (choice < 0)
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "there is no such back end. Choose %s, with an optional number, as in \"cuda:1\"",
            ebb_choices_text(choices).chars);
    return choice == 0 ? find_gpus(devices) : ebb_open_backend(choice - 1, devices);
}

/* A launcher comes before those that it may run inside, whose variable all of its ranks inherit
 * with one value: mpirun runs inside any job, and Flux is itself started by the ones after it. */
static ebb_status find_local_rank(int *rank) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                            "MV2_COMM_WORLD_LOCAL_RANK",
                                            "MPI_LOCALRANKID",
                                            "FLUX_TASK_LOCAL_ID",
                                            "PALS_LOCAL_RANKID",
                                            "JSM_NAMESPACE_LOCAL_RANK",
                                            "PMI_LOCAL_RANK",
                                            "SLURM_LOCALID"};
    for (size_t i = 0; i < EBB_COUNT_OF(variables) && *rank < 0; i++)
        EBB_TRY(ebb_setting_index(variables[i], rank));
    return EBB_OK;
}

static ebb_status find_place(const char *name, bool by_rank, ebb_place *place) {
    ebb_word family = next_part(&name);
    int number = -1;
    ebb_device_list devices;
    place->memory = EBB_MEMORY_DEVICE;
    EBB_TRY(read_suffixes(name, &number, &place->memory));
    if (by_rank && number >= 0)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the rank is to choose its number. Leave that out");
    EBB_TRY(by_rank ? find_local_rank(&number) : EBB_OK);
    EBB_TRY(find_devices(family, &devices));
    if (!by_rank && number >= devices.count)
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "there is no such device. The last one is %s",
                        devices.first[devices.count - 1].name);
    place->device = &devices.first[number > 0 ? number % devices.count : 0];
    EBB_TRY(ebb_device_check_process(place->device));
    return ebb_place_check(*place);
}

static ebb_status find_or_explain(const char *name, bool by_rank, ebb_place *place) {
    if (!name || ebb_trim(name, strlen(name)).length == 0)
        name = ebb_backends[0]->name;
    if (strcmp(name, NO_DEVICE) == 0)
        return ebb_fail(
            EBB_ERROR_UNAVAILABLE,
            "ebb_device_for_rank found no device. The last failure on this thread was: %s",
            ebb_last_error());
    ebb_status status = find_place(name, by_rank, place);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot use \"%.64s\"", name);
}

ebb_status ebb_find_place(const char *name, ebb_place *place) {
    return find_or_explain(name, false, place);
}

const char *ebb_device_for_rank(const char *device) {
    ebb_place place;
    return find_or_explain(device, true, &place) == EBB_OK ? ebb_place_name(place) : NO_DEVICE;
}

ebb_status ebb_place_check(ebb_place place) {
    if ((unsigned)place.memory > EBB_MEMORY_MANAGED)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%d is not an ebb_memory", (int)place.memory);
    if (!(place.device->facts.memories >> place.memory & 1))
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "%s has no %s memory", place.device->name,
                        ebb_memory_names[place.memory]);
    return EBB_OK;
}
