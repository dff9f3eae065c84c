#ifndef PAGE_FAULTS_H
#define PAGE_FAULTS_H

/* Of this process so far. The build picks the system's file. */
long count_page_faults(void);

#endif
