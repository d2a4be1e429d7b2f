#include "report/metrics.h"

#include "base/memory.h"

#include <string.h>

/* A metric is the member `key` of a section; one whose section is absent is left out. */
static const struct metric {
    const char *name, *type, *help;
    const char *section, *key;
    const char *item_label; /* If the section is an array: the label for each item's "name". */
    const char *key_label;  /* If the member is an object: the label for each of its keys. */
} metrics[] = {
    {"up", "gauge", "1 while the daemon runs, and 0 after a clean stop.", "daemon",
     .key = "running"},
    {"start_time_seconds", "gauge", "When the daemon started, in seconds since 1970.", "daemon",
     .key = "started"},
    {"jobs_total", "counter", "Jobs whose outcome has been published.", "queues", "outcomes",
     "queue", "outcome"},
    {"job_duration_seconds", "histogram", "Time that a job spent in its solver.", "queues",
     "durations", "queue", "le"},
    {"backlog_files", "gauge", "Files that wait in in/.", "queues", "waiting",
     .item_label = "queue"},
    {"running_jobs", "gauge", "Jobs that have been claimed and not yet published.", "queues",
     "running", .item_label = "queue"},
    {"blocked_jobs", "gauge", "Files and jobs that wait for a writer, the disk or a plugin.",
     "queues", "blocked", .item_label = "queue"},
    {"queue_paused", "gauge", "1 while the queue is paused.", "queues", "paused",
     .item_label = "queue"},
    {"oldest_job_age_seconds", "gauge", "Age of the oldest waiting file or running job, or 0.",
     "queues", "oldest_seconds", .item_label = "queue"},
    {"last_success_timestamp_seconds", "gauge",
     "When a job was last solved, in seconds since 1970, or 0.", "queues", "last_success",
     .item_label = "queue"},
    {"workers_limit", "gauge", "How many jobs may run at once.", "workers", .key = "limit"},
    {"workers_busy", "gauge", "Workers that are running a job.", "workers", .key = "busy"},
    {"worker_starts_total", "counter", "Workers started, for any reason.", "workers",
     .key = "started"},
    {"worker_restarts_total", "counter", "Workers that crashed or had to be killed.", "workers",
     .key = "lost"},
    {"broker_connected", "gauge", "1 while the cluster's broker can be used.", "broker",
     .key = "connected"},
    {"cluster_machines", "gauge", "Machines that have joined.", "broker", .key = "machines"},
    {"cluster_jobs_in_flight", "gauge", "Jobs that are with the broker or another machine.",
     "broker", .key = "in_flight"},
    {"cluster_jobs_sent_total", "counter", "Jobs sent to the broker, repeats included.", "broker",
     .key = "sent"},
    {"cluster_jobs_lost_total", "counter", "Jobs taken back from a machine that went silent.",
     "broker", .key = "lost"},
    {"machine_workers", "gauge", "How many jobs a joined machine may run at once.", "machines",
     "workers", .item_label = "machine"},
    {"machine_workers_busy", "gauge", "Its workers that are running a job, for any spool.",
     "machines", "busy", .item_label = "machine"},
};

static void add_label(struct buffer *labels, const char *name, const char *value)
{
    buffer_format(labels, "%s%s=\"", labels->size > 0 ? "," : "", name);
    for (; *value; value++) {
        if (*value == '\\' || *value == '"')
            buffer_add_text(labels, "\\");
        buffer_add(labels, value, 1);
    }
    buffer_add_text(labels, "\"");
}

static void print_sample(struct buffer *to, const struct metric *metric, const char *suffix,
                         struct buffer *labels, const json_t *value)
{
    buffer_format(to, "spoold_%s%s", metric->name, suffix);
    if (labels->size > 0)
        buffer_format(to, "{%s}", buffer_text(labels));
    buffer_format(to, " %.15g\n", json_is_true(value) ? 1 : json_number_value(value));
}

static void print_each_key(struct buffer *to, const struct metric *metric, const char *suffix,
                           struct buffer *labels, json_t *object)
{
    size_t shared = labels->size;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        add_label(labels, metric->key_label, json_object_iter_key(at));
        print_sample(to, metric, suffix, labels, json_object_iter_value(at));
        labels->size = shared;
    }
}

static void print_item(struct buffer *to, const struct metric *metric, const json_t *item)
{
    SCOPED_BUFFER(labels);
    if (metric->item_label)
        add_label(&labels, metric->item_label, value_get_text(item, "name"));
    json_t *value = json_object_get(item, metric->key);
    if (strcmp(metric->type, "histogram") == 0) {
        print_each_key(to, metric, "_bucket", &labels, json_object_get(value, "bucket"));
        print_sample(to, metric, "_sum", &labels, json_object_get(value, "sum"));
        print_sample(to, metric, "_count", &labels, json_object_get(value, "count"));
    } else if (metric->key_label) {
        print_each_key(to, metric, "", &labels, value);
    } else {
        print_sample(to, metric, "", &labels, value);
    }
}

void metrics_print(struct buffer *to, const json_t *snapshot)
{
    for (const struct metric *metric = metrics; metric < metrics + COUNT_OF(metrics); metric++) {
        const json_t *section = json_object_get(snapshot, metric->section);
        if (!section)
            continue;
        buffer_format(to, "# HELP spoold_%s %s\n# TYPE spoold_%s %s\n", metric->name, metric->help,
                      metric->name, metric->type);
        if (!metric->item_label)
            print_item(to, metric, section);
        for (size_t i = 0; i < json_array_size(section); i++)
            print_item(to, metric, json_array_get(section, i));
    }
}
