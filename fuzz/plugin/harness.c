/* Any plugin: its probe(), its complete(), and its process() under any options that its table
 * allows. */
#include "harness/job.h"
#include "harness/promise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    job_probe(job.file.data, job.file.size);
    job_complete(job.file.data, job.file.size);
    job_run(&job, job.file.data, job.file.size);
    return 0;
}
