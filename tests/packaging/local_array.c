/* Each point has its own local array, also where scatter instructions let the loop be vectorised.
 */
#include <ebbpool/kernel.h>

EBB_KERNEL(choose, (i), EBB_ARRAY(int32_t, 1) x) {
    int32_t choices[2];
    int32_t parity = ebb_at(x, i) & 1;
    choices[parity] = (int32_t)i;
    choices[1 - parity] = -(int32_t)i;
    ebb_at(x, i) = choices[0];
}

int main(void) {
    enum {
        N = 999
    };
    EBB_SCOPE(s);
    ebb_array x = ebb_acquire(s, EBB_I32, N);
    int32_t *values = x.data;
    for (int i = 0; i < N; i++)
        values[i] = i / 3;
    int wrong = ebb_launch(choose, (N), x) != EBB_OK;
    for (int i = 0; i < N; i++)
        wrong += values[i] != (i / 3 % 2 ? -i : i);
    return wrong > 0;
}
