/* A number that is higher at each expansion in a translation unit.
 *
 * Under -Wpedantic, clang 22 and later warn at each use of __COUNTER__, even in the user's code
 * that only calls one of our macros. They do not when a system header spells the word. So this file
 * is marked as one, and holds nothing else whose warnings would be hidden. */
#ifndef EBBPOOL_INTERNAL_COUNTER_H
#define EBBPOOL_INTERNAL_COUNTER_H

#pragma GCC system_header

#define EBB_INTERNAL_COUNTER __COUNTER__

#endif
