/* The harness of a bundled solver's reader and probe: any bytes, held to that solver's oracle. */
#include "harness/promise.h"
#include "solver/oracle.h"
#include "solver/stretch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    SCOPED_BUFFER(file);
    if (stretch(&file, job.file)) {
        job_probe(file.data, file.size);
        job_complete(file.data, file.size);
        oracle_check(&job, &file);
    }
    return 0;
}
