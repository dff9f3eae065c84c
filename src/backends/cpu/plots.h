/* Where to map a block so that it can grow in place, though no address space is reserved for it.
 *
 * A *plot* is a range of addresses that is set aside for one block, far from where the system puts
 * its own mappings. Only this library knows of it: the block maps the plot's pages as it grows, and
 * the rest count against no limit. So the process may map something else there, and then the block
 * can grow no further. Windows needs a reservation, and charges nothing for one. */
#ifndef EBB_BACKENDS_CPU_PLOTS_H
#define EBB_BACKENDS_CPU_PLOTS_H

#include <stddef.h>

/* Maps `size` bytes at the start of a free plot, and gives the plot's size. NULL if there is no
 * such plot that is large enough, or the system refuses the memory. */
char *ebb_plot_take(size_t size, size_t *plot_size);

/* Frees the plot that starts at that address, if one does. Unmaps nothing. */
void ebb_plot_give_back(const char *start);

#endif
