/* Timing a pass while another core runs it too. */
#include "bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STARTING,
    BUSY,
    DONE
};

typedef struct {
    atomic_int state;
    void (*pass)(size_t);
    size_t size;
} neighbour;

static neighbour *new_neighbour(void (*pass)(size_t), size_t size) {
    neighbour *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(made != MAP_FAILED, "mmap");
    made->pass = pass;
    made->size = size;
    return made;
}

static void *keep_busy(void *self) {
    neighbour *me = self;
    for (me->state = BUSY; me->state == BUSY;)
        me->pass(me->size);
    return NULL;
}

static result time_beside(neighbour *other) {
    while (other->state == STARTING)
        other->pass(other->size);
    time_pass(other->pass, other->size); /* Gives the scheduler time to part the two. */
    result taken = time_pass(other->pass, other->size);
    other->state = DONE;
    return taken;
}

result time_beside_a_thread(void (*pass)(size_t), size_t size) {
    neighbour *other = new_neighbour(pass, size);
    pthread_t thread;
    require(pthread_create(&thread, NULL, keep_busy, other) == 0, "pthread_create");
    result taken = time_beside(other);
    pthread_join(thread, NULL);
    return taken;
}

result time_beside_a_process(void (*pass)(size_t), size_t size) {
    neighbour *other = new_neighbour(pass, size);
    pid_t process = fork();
    require(process >= 0, "fork");
    if (process == 0) {
        alarm(10);
        keep_busy(other);
        _exit(0);
    }
    result taken = time_beside(other);
    waitpid(process, NULL, 0);
    return taken;
}
