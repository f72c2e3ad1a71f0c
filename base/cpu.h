/*
 * Chooses between the vector version of an inner loop and its plain version.
 * Both must give the same bits, since a run must give the same tables on every
 * host.
 */
#ifndef LEAP_BASE_CPU_H
#define LEAP_BASE_CPU_H

#include <stdbool.h>

#ifdef __x86_64__
#define LEAP_HAVE_AVX2 1

/* Marks a function that may be called only if leap_cpu_has_avx2() is true. */
#define LEAP_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#endif

/*
 * Marks a function that runs at each of the marker's wake-ups. The caches are
 * cold by then, so each page that it touches costs more than its work. The
 * linker puts such functions side by side.
 */
#define LEAP_EACH_WAKEUP __attribute__((hot))

/*
 * Returns whether to use the vector loops. It is false on a processor without
 * AVX2, BMI and BMI2, and with LEAP_PLAIN=1 in the environment.
 */
bool leap_cpu_has_avx2(void);

/*
 * Forces the plain loops, or allows the vector loops again, so that tests can
 * compare the two. No other thread may be running.
 */
void leap_cpu_use_plain(bool plain);

#endif
