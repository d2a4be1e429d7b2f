/* The harness of a bundled solver's reader and probe: any bytes, held to that solver's oracle. */
#include "harness/promise.h"
#include "scanner/scanner.h"
#include "solver/oracle.h"
#include "solver/refusal.h"
#include "solver/stretch.h"
#include "solver/work.h"

/* Each reads only so much of a file, but may look ahead from every token. */
enum { WORK_OF_PROBE = 400 * SPOOLD_PROBE_SIZE, WORK_OF_COMPLETE = 250 * SCANNER_TAIL_SIZE };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    SCOPED_BUFFER(file);
    if (stretch(&file, job.file)) {
        uint64_t before = work_done();
        job_probe(file.data, file.size);
        job_complete(file.data, file.size);
        work_check(work_done() - before, 0, WORK_OF_PROBE + WORK_OF_COMPLETE);
        recognition_check(&oracle_recogniser, &file);
        refusal_check_encodings(&job, &oracle_recogniser, &file, size);
        oracle_check(&job, &file);
    }
    return 0;
}
