#include "profile/symbols.h"

#include "command.h"
#include "elf_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* An answer has two lines for each inlined call, so its end shows only by the start of the next.
 * Each question is therefore followed by this address, which no module has. */
#define END_MARK "0xffffffffffffffff"

/* One addr2line for each module, which reads the module's debugging data once. */
typedef struct reader {
    const char *module;
    FILE *socket; /* NULL if addr2line could not be started. */
    struct reader *next;
} reader;

static FILE *start_addr2line(const char *module) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {"addr2line", "-aCfi", "-e", (char *)module, NULL};
    char *environment[] = {"LC_ALL=C", NULL}; /* With no server to fetch debugging data from. */
    int failure = posix_spawnp(&(pid_t){0}, arguments[0], &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        close(ends[0]);
    return failure ? NULL : fdopen(ends[0], "r");
}

static FILE *socket_for(const char *module) {
    static reader *readers;
    for (reader *each = readers; each; each = each->next)
        if (strcmp(each->module, module) == 0)
            return each->socket;
    reader *made = must_have(malloc(sizeof *made));
    *made = (reader){module, start_addr2line(module), readers};
    readers = made;
    return made->socket;
}

/* A new string, or NULL at the end. */
static char *read_line(FILE *socket) {
    char *line = NULL;
    if (getline(&line, &(size_t){0}, socket) > 0) {
        line[strcspn(line, "\n")] = '\0';
        return line;
    }
    free(line);
    return NULL;
}

/* Takes both strings. A location reads "file:12", "file:12 (discriminator 3)", "file:?" or "??:0".
 */
static void fill_in(place *where, char *function, char *location) {
    char *colon = location ? strrchr(location, ':') : NULL;
    where->line = colon ? strtoul(colon + 1, NULL, 10) : 0;
    if (where->line > 0) {
        *colon = '\0';
        where->file = location;
    } else {
        free(location);
    }
    /* For a stripped function, addr2line names the nearest one that was not stripped. */
    if (strcmp(function, "??") != 0 &&
        (where->file || has_function_at(where->module, where->address)))
        where->function = function;
    else
        free(function);
}

static void ask(place *innermost) {
    FILE *socket = socket_for(innermost->module);
    char question[64];
    int length =
        snprintf(question, sizeof question, "%#" PRIx64 "\n" END_MARK "\n", innermost->address);
    if (!socket || send(fileno(socket), question, (size_t)length, MSG_NOSIGNAL) != length)
        return;
    free(read_line(socket)); /* The address again. */
    char *function;
    for (place *last = NULL; (function = read_line(socket)) && strcmp(function, END_MARK) != 0;) {
        place *where = last ? must_have(malloc(sizeof *where)) : innermost;
        *where = (place){.module = innermost->module, .address = innermost->address};
        if (last)
            last->caller = where;
        fill_in(where, function, read_line(socket));
        last = where;
    }
    free(function);
    free(read_line(socket));
    free(read_line(socket));
}

static int by_address(const void *a, const void *b) {
    const place *first = a;
    const place *second = b;
    if (first->address != second->address)
        return first->address < second->address ? -1 : 1;
    return strcmp(first->module, second->module);
}

const place *find_place(const char *module, uint64_t address) {
    static void *known;
    const place wanted = {.module = module, .address = address};
    place **found = tfind(&wanted, &known, by_address);
    if (found)
        return *found;
    place *made = must_have(malloc(sizeof *made));
    *made = wanted;
    ask(made);
    must_have(tsearch(made, &known, by_address));
    return made;
}

/* Of a part of a name whose brackets belong to it: "{lambda(int)#1}", "operator()", "operator<<".
 */
static size_t verbatim_length(const char *at) {
    const size_t word = strlen("operator");
    if (*at == '{')
        return strcspn(at, "}");
    if (strncmp(at, "operator", word) != 0)
        return 0;
    return word + (at[word] == '(' ? strlen("()") : strspn(at + word, "<>-="));
}

ebb_text qualified_name(const char *function) {
    static const char anonymous[] = "(anonymous namespace)::";
    ebb_text name = {""};
    const char *joint = strstr(function, "_MOD_"); /* gfortran's "__module_MOD_procedure". */
    if (joint && joint > function + 2 && strncmp(function, "__", 2) == 0) {
        ebb_text_append(&name, "%.*s::%s", (int)(joint - function - 2), function + 2, joint + 5);
        return name;
    }
    int nesting = 0;
    for (const char *at = function; *at; at++) {
        if (strncmp(at, anonymous, strlen(anonymous)) == 0)
            at += strlen(anonymous) - 1;
        else if (nesting == 0 && verbatim_length(at) > 0) {
            ebb_text_append(&name, "%.*s", (int)verbatim_length(at), at);
            at += verbatim_length(at) - 1;
        } else if (*at == '<' || *at == '>')
            nesting += *at == '<' ? 1 : -1;
        else if (nesting == 0 && *at == '(')
            break;
        else if (nesting == 0 && *at == ' ' && !strstr(name.chars, "operator"))
            name.chars[0] = '\0'; /* That was the type of its result. */
        else if (nesting == 0)
            ebb_text_append(&name, "%c", *at);
    }
    return name;
}

char *describe_place(const place *where) {
    if (where->file)
        return formatted("%s:%lu", basename(where->file), where->line);
    if (where->module)
        return formatted("%s+%#" PRIx64, basename(where->module), where->address);
    return formatted("other places");
}
