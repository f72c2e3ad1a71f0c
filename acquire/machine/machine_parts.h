/*
 * What the files that describe the machine share. A fact is a struct
 * leap_phrase, which is "" if the fact is unknown.
 */
#ifndef LEAP_ACQUIRE_MACHINE_MACHINE_PARTS_H
#define LEAP_ACQUIRE_MACHINE_MACHINE_PARTS_H

#include "base/file.h"
#include "base/json.h"

/*
 * Returns the path of `name` in the folder "proc" beside leap_sysfs_root(), or
 * under /proc if there is no such folder.
 */
struct leap_path leap_fact_proc(const char *name);

/* Returns the first line of `text`, without the blanks and quotes around it. */
struct leap_phrase leap_fact_trimmed(const char *text);

/* Returns the first line of the file FOLDER/NAME, trimmed. */
struct leap_phrase leap_fact_line(const char *folder, const char *name);

/* Returns the first line of the file `name` in sysfs, trimmed. */
struct leap_phrase leap_fact_sys_line(const char *name);

/*
 * Returns the trimmed value of the file's first line that has the form "KEY:
 * VALUE" or "KEY=VALUE".
 */
struct leap_phrase leap_fact_field(const char *path, const char *key);

/* Returns the number with which the fact starts, or NAN. */
double leap_fact_number(struct leap_phrase fact);

/* A temperature sensor that is switched off may read absolute zero. */
#define LEAP_SENSOR_OFF_C (-273)

/*
 * Returns whether the hwmon chip of this name is a processor's. Other chips may
 * be slow to answer, or wake a disk or a GPU.
 */
bool leap_is_processor_chip(const char *name);

/* Adds `text` to `parent`, or null for "". Returns false without memory. */
bool leap_fact_add(cJSON *parent, const char *key, const char *text);

/* Does so for a state of 0 or 1, or null for -1. */
bool leap_fact_add_state(cJSON *parent, const char *key, int state);

/*
 * Adds "cpu_info" and "cpu_cache" to `machine`. `architecture` is as uname -m
 * prints it. Returns false without memory.
 */
bool leap_machine_add_cpu(cJSON *machine, const char *architecture);

#endif
