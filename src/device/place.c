#include "device/place.h"

#include "base/error.h"

#include <limits.h>
#include <string.h>

static const char *const memory_names[] = {"device", "pinned", "managed", NULL};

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
        int kind = ebb_word_index(part, memory_names);
        double value;
        if (first && ebb_word_number(part, &value) && value <= INT_MAX && value == (int)value)
            *number = (int)value;
        else if (kind >= 0 && !rest)
            *memory = (ebb_memory)kind;
        else
            return ebb_fail(EBB_ERROR_ARGUMENT,
                            "\"%.*s\" is out of place. After the back end may come a device "
                            "number, then a kind of memory (%s), as in \"cuda:1:pinned\"",
                            part.length, part.start, ebb_choices_text(memory_names).chars);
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

static ebb_status find_place(const char *name, ebb_place *place) {
    ebb_word family = next_part(&name);
    int number = 0;
    ebb_device_list devices;
    place->memory = EBB_MEMORY_DEVICE;
    EBB_TRY(read_suffixes(name, &number, &place->memory));
    EBB_TRY(find_devices(family, &devices));
    if (number >= devices.count)
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "there is no such device. The last one is %s",
                        devices.first[devices.count - 1].name);
    place->device = &devices.first[number];
    EBB_TRY(ebb_device_check_process(place->device));
    return ebb_place_check(*place);
}

ebb_status ebb_find_place(const char *name, ebb_place *place) {
    if (!name || ebb_trim(name, strlen(name)).length == 0)
        name = ebb_backends[0]->name;
    ebb_status status = find_place(name, place);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot use \"%.64s\"", name);
}

ebb_status ebb_place_check(ebb_place place) {
    if ((unsigned)place.memory > EBB_MEMORY_MANAGED)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%d is not an ebb_memory", (int)place.memory);
    if (!(place.device->facts.memories >> place.memory & 1))
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "%s has no %s memory", place.device->name,
                        memory_names[place.memory]);
    return EBB_OK;
}

ebb_text ebb_place_text(ebb_place place) {
    ebb_text text = {""};
    ebb_text_append(&text, "%s", place.device->name);
    if (place.memory != EBB_MEMORY_DEVICE)
        ebb_text_append(&text, ":%s", memory_names[place.memory]);
    return text;
}
