#include "ledger.h"

#include "calls.h"
#include "configs.h"
#include "executors.h"
#include "operators.h"
#include "story.h"

#include <nettle/base16.h>
#include <nettle/md5.h>
#include <string.h>

#define LETTER(upload) ledger_letter(upload)

struct ledger ledger;

struct upload *ledger_add(enum way way, struct inode *folder, const char *queue, const char *name)
{
    struct upload *upload = &ledger.uploads[ledger.count++];
    *upload = (struct upload){
        .way = way, .folder = folder, .queue = queue, .name = name, .born_in = ledger.starts};
    return upload;
}

char ledger_letter(const struct upload *upload)
{
    return (char)('A' + (upload - ledger.uploads));
}

void ledger_on_change(struct upload *upload)
{
    upload->written_at = story.now;
    upload->vouched = upload->is_as_cancelled = false;
    upload->seen_at = 0;
    upload->changed_in = ledger.running;
    upload->disturbed |= upload->file->folder != disk.outside;
}

void ledger_set_file(struct upload *upload, struct inode *file)
{
    upload->file = file;
    file->upload = upload;
    ledger_on_change(upload);
}

/* The spool's area that a folder belongs to, or AREA_COUNT. */
static enum area area_of(const struct inode *folder)
{
    for (; folder && folder->folder; folder = folder->folder) {
        if (strcmp(folder->name, "jobs") == 0)
            return AREA_JOBS;
        for (enum area area = 0; folder->folder->folder == disk.top && area < AREA_COUNT; area++)
            if (strcmp(folder->name, spool_area_name(area)) == 0)
                return area;
    }
    return AREA_COUNT;
}

static struct inode *folder_of(enum area area, const char *queue)
{
    struct inode *spool = disk_walk(SPOOL_PATH);
    struct inode *top = area == AREA_JOBS ? disk_find(disk_find(spool, "work"), "jobs")
                                          : disk_find(spool, spool_area_name(area));
    struct path path = names_join("", queue);
    for (char *rest = path.text, *name; (name = strtok_r(rest, "/", &rest));)
        top = disk_find(top, name);
    return top;
}

struct path ledger_path_of(const struct inode *folder)
{
    if (area_of(folder->folder) != area_of(folder))
        return names_join("", "");
    return names_join(ledger_path_of(folder->folder).text, folder->name);
}

/* An upload's `queue` is the path of its folder. */
struct label ledger_label(const struct upload *upload)
{
    char queue[MANIFEST_NAME_SIZE] = "";
    size_t size = strcspn(upload->queue, "/");
    const char *below = upload->queue + size + (upload->queue[size] == '/');
    return names_label(0, memcpy(queue, upload->queue, size), names_join(below, upload->name).text);
}

bool ledger_is_waiting(const struct upload *upload)
{
    return disk_find(upload->folder, upload->name) == upload->file;
}

bool ledger_is_claimed(const struct upload *upload)
{
    /* A power cut may have made a draft of it again. */
    return !upload->withdrawn && area_of(upload->file->folder) == AREA_JOBS &&
           !strchr(upload->file->name, '+');
}

static bool is_of(const struct upload *upload, const char *queue)
{
    return strncmp(upload->queue, queue, strlen(queue)) == 0;
}

/* The solver that must take it, or NULL. */
static const char *right_solver(const struct upload *upload)
{
    const struct inode *file = upload->file;
    if (!S_ISREG(file->mode) || file->content.size > INPUT_LIMIT ||
        strlen(upload->name) > NAMES_LIMIT)
        return NULL;
    if (upload->queue[0])
        return is_of(upload, "t") ? "t" : "one";
    int one = solver_score("one", &file->content), two = solver_score("t", &file->content);
    return one > two && one > 0 ? "one" : two > one ? "t" : NULL;
}

/* One config's `output` would make the name of its result too long. */
static bool may_lack_result_name(const struct upload *upload)
{
    return ledger.workflows && strlen(upload->name) == NAMES_LIMIT;
}

bool ledger_is_complete(const struct upload *upload)
{
    const char *solver = right_solver(upload);
    return solver && strcmp(solver, "one") == 0 && (upload->file->mode & S_IRUSR) &&
           upload->file->content.head[0] != IS_LETHAL &&
           solver_finds_complete(&upload->file->content);
}

bool ledger_needs_marker(const struct upload *upload)
{
    return ledger.workflows && is_of(upload, "one");
}

struct content ledger_digest(const struct inode *file)
{
    static const uint8_t zeros[INPUT_LIMIT];
    uint8_t digest[MD5_DIGEST_SIZE];
    size_t size = file->content.size, head = size < DISK_HEAD ? size : DISK_HEAD;
    struct md5_ctx context;
    md5_init(&context);
    md5_update(&context, head, (const uint8_t *)file->content.head);
    md5_update(&context, size <= INPUT_LIMIT ? size - head : 0, zeros); /* Or it is never read. */
    md5_digest(&context, sizeof digest, digest);
    struct content text = {.size = 2 * sizeof digest};
    base16_encode_update(text.head, sizeof digest, digest);
    return text;
}

static bool is_filed(const struct upload *upload)
{
    enum area area = area_of(upload->file->folder);
    return area == AREA_DONE || area == AREA_FAILED;
}

bool ledger_may_amend(const struct upload *upload)
{
    return !is_filed(upload) && !upload->result && !(ledger.running && upload->seen_in);
}

/* It came whole, and nobody has been at it or its name. */
static bool is_plain(const struct upload *upload)
{
    unsigned namesakes = 0;
    ledger_each (other)
        namesakes += other->folder == upload->folder && other->name == upload->name;
    return !ledger.workflows && upload->way <= WAY_SUBMIT && !upload->disturbed &&
           !upload->cancelled && namesakes == 1;
}

/* Only files are read */

void ledger_on_read(const struct inode *file)
{
    const struct upload *upload = file->upload;
    REQUIRE(!upload || upload->changed_in == ledger.running ||
                (file->content.size <= INPUT_LIMIT && strlen(upload->name) <= NAMES_LIMIT),
            "%c is read, though it is too large or its name too long", LETTER(upload));
}

/* It is looked at for a writer, inspected, claimed and synced. */
void ledger_on_open(const struct inode *file)
{
    struct upload *upload = file->upload;
    if (upload && upload->file == file && ++upload->opens > 4)
        REQUIRE(!is_plain(upload) || upload->born_in != ledger.starts || !ledger.untroubled ||
                    calls.failures > 0 || executors.have_failed || ledger.has_paused ||
                    ledger.events_are_unreliable,
                "%c is opened more often than its job needs", LETTER(upload));
}

void ledger_on_stat(const struct inode *file)
{
    if (file->upload && ledger.committing)
        file->upload->seen_in = ledger.running;
}

/* Nothing overwritten or deleted */

void ledger_on_create(const struct inode *inode)
{
    enum area area = area_of(inode->folder);
    REQUIRE(S_ISDIR(inode->mode) || area == AREA_JOBS || area == AREA_WORK,
            "the daemon makes a file where users see it before it is whole");
}

/* `keep` goes by the time that has really passed, whatever the clock says. */
static void check_expiry(struct upload *upload)
{
    REQUIRE(ledger.has_kept, "the input of %c is removed without `keep`", LETTER(upload));
    REQUIRE(upload->result && (upload->next || area_of(upload->result->folder) != AREA_JOBS),
            "the input of %c is removed before its outcome is published", LETTER(upload));
    REQUIRE(story.now - upload->answered_at >= KEEP || !ledger.clock_is_knowable,
            "the input of %c is removed too soon", LETTER(upload));
    operators_on_change(upload->queue);
    upload->expired = true;
}

void ledger_on_unlink(const struct inode *file, const struct inode *folder)
{
    REQUIRE(!disk_may_refill(file),
            "the daemon removes a folder into which a power cut could put a job back");
    if (area_of(folder) == AREA_DONE && file->upload)
        check_expiry(file->upload);
    else if (area_of(folder) == AREA_DONE)
        REQUIRE(ledger.has_kept, "a marker is removed without `keep`");
    else if (strcmp(folder->name, REQUESTS_FOLDER) == 0)
        operators_on_unlink(file);
    else
        REQUIRE(file->writer &&
                    !(file->upload && file->upload->chained && file->upload->file == file) &&
                    (area_of(folder) == AREA_JOBS || area_of(folder) == AREA_WORK),
                "the daemon deletes a file that is not its own");
}

/* The claim */

static void check_name_is_free(const struct upload *upload, const struct label *label)
{
    struct label other;
    if (ledger.workflows && is_of(upload, "t"))
        return; /* A job of its name may be handed over at any moment. */
    for (const struct entry *entry = folder_of(AREA_JOBS, upload->queue)->entries; entry;
         entry = entry->next)
        REQUIRE(names_parse(upload->queue, entry->name, &other) == ENTRY_FOREIGN ||
                    strcmp(other.name, label->name) != 0 || label->shortened,
                "%c is claimed before the earlier job of its name has ended", LETTER(upload));
    for (int failed = 0; failed <= 1; failed++)
        REQUIRE(!disk_find(folder_of(AREA_OUT, upload->queue), names_outcome(label, failed).text) ||
                    label->shortened,
                "%c leaves in/ while an earlier outcome has its name", LETTER(upload));
}

/* Submitted files that were there before the daemon are all ready at once. */
static bool is_only_queued(const struct upload *upload)
{
    return is_plain(upload) && upload->way == WAY_SUBMIT && upload->born_in < ledger.starts &&
           upload->queue[0] && !upload->name[1] && upload->name[0] != 'c';
}

static void check_order(const struct upload *upload)
{
    if (!ledger.untroubled || calls.failures > 0 || !is_only_queued(upload))
        return;
    ledger_each (other)
        REQUIRE(other->file->folder != upload->folder ||
                    other->file->content.modified >= upload->file->content.modified ||
                    !is_only_queued(other),
                "%c is claimed before %c, which is older", LETTER(upload), LETTER(other));
}

static void check_marker(struct upload *upload, const struct label *label)
{
    const struct inode *file = upload->file;
    upload->marker = disk_find(folder_of(AREA_JOBS, upload->queue), names_held_marker(label).text);
    REQUIRE(upload->marker || upload->way == WAY_SUBMIT, "%c is claimed without its marker",
            LETTER(upload));
    REQUIRE(!upload->marker || disk.kind == DISK_JOURNALLED ||
                disk_names_are_safe(upload->marker) || ledger.starts > 1 || calls.failures > 0,
            "%c could leave in/ without its marker", LETTER(upload));
    bool is_read = S_ISREG(file->mode) && (file->mode & S_IRUSR) && !label->shortened &&
                   file->content.size <= INPUT_LIMIT;
    if (ledger.workflows == WORKFLOWS_DIGESTS && upload->marker && is_read &&
        upload->changed_in != ledger.running && upload->way != WAY_UNREADABLE)
        REQUIRE(memcmp(upload->marker->content.head, ledger_digest(file).head, DISK_HEAD) == 0,
                "%c is claimed, and does not match its marker", LETTER(upload));
}

static void check_claim(struct upload *upload, const char *new_name)
{
    struct label label;
    REQUIRE(upload && !strstr(upload->name, ".part"),
            "the daemon takes a name that it must ignore");
    REQUIRE(names_parse(upload->queue, new_name, &label) == ENTRY_INPUT &&
                label.id > ledger.last_id,
            "%c gets an id that is not above all the earlier ones", LETTER(upload));
    REQUIRE(upload->pieces_left == 0, "%c is claimed when it is half a file", LETTER(upload));
    /* What happens between the daemon's look and its rename, it can only find out afterwards. */
    if (upload->changed_in != ledger.running) {
        REQUIRE(!upload->open || !calls.has_leases || upload->way == WAY_UNREADABLE,
                "%c is claimed while it is open", LETTER(upload));
        REQUIRE(!ledger.waits || upload->way == WAY_SUBMIT || upload->cancelled ||
                    ledger_needs_marker(upload) || story.now - upload->written_at >= LEAST_SETTLE,
                "%c is claimed before it has settled", LETTER(upload));
        bool may_resume =
            upload->way == WAY_LINK || upload->way == WAY_EMPTY || upload->way >= WAY_SLOW;
        REQUIRE(!ledger.waits || !may_resume || upload->cancelled || ledger_needs_marker(upload) ||
                    ledger_is_complete(upload) ||
                    story.now - upload->written_at >= LEAST_RESUME_WAIT,
                "%c is claimed while its writer may come back", LETTER(upload));
    }
    if (ledger_needs_marker(upload) && !upload->cancelled)
        check_marker(upload, &label);
    check_name_is_free(upload, &label);
    check_order(upload);
}

/* The outcome */

void ledger_check_record(const struct upload *upload, const struct record *record)
{
    const char *solver = right_solver(upload);
    struct content result;
    enum verdict verdict =
        solver ? solver_answer(solver, &upload->file->content, &result) : VERDICT_REFUSED;
    bool is_excused =
        upload->cancelled || upload->way == WAY_UNREADABLE || may_lack_result_name(upload);
    REQUIRE(record_is_solved(record) != upload->failed &&
                (record->message[0] != '\0') == upload->failed &&
                (is_excused || strcmp(record->outcome, verdict_name(verdict)) == 0),
            "the history has the wrong outcome for %c", LETTER(upload));
    REQUIRE(upload->cancelled || strcmp(record->outcome, "cancelled") != 0,
            "%c is cancelled in the place of another", LETTER(upload));
    REQUIRE(upload->failed || (solver && strcmp(record->solver, solver) == 0 &&
                               strcmp(record->version, solver) == 0 &&
                               record->result_size == upload->result->content.size &&
                               record->input_size == upload->file->content.size &&
                               record->duration == solver_duration(&upload->file->content) / 1000),
            "the history has another's solver, sizes or duration for %c", LETTER(upload));
    REQUIRE(record->started <= record->finished &&
                (story.clock_skew != 0 || record->started >= record->id / 1000),
            "the history has impossible times for %c", LETTER(upload));
}

/* A job fails only by its own fault, and its result is that of the bytes that are filed. */
static void check_outcome(const struct upload *upload, const struct inode *result, bool failed)
{
    const char *solver = right_solver(upload);
    struct content right;
    bool solvable =
        solver && solver_answer(solver, &upload->file->content, &right) == VERDICT_SOLVED;
    if ((upload->way == WAY_UNREADABLE || upload->cancelled || may_lack_result_name(upload)) &&
        failed)
        solvable = false;
    if (upload->way == WAY_UNREADABLE && disk.kind == DISK_FSYNC_ONLY)
        return; /* Nothing there stores the bytes of a file that cannot be opened. */
    REQUIRE(failed != solvable, "%c %s", LETTER(upload),
            failed ? "fails, and is innocent" : "is solved, and should fail");
    REQUIRE(failed ? result->content.size > 0
                   : result->content.size == right.size &&
                         memcmp(result->content.head, right.head, DISK_HEAD) == 0,
            "the outcome of %c is torn, or not that of its bytes", LETTER(upload));
}

/* By the settings of any config, since the draft does not say. */
static bool is_right_place(const struct upload *upload, const struct label *label,
                           enum entry_kind kind, const struct inode *to, const char *name)
{
    bool redirected = ledger.workflows && (is_of(upload, "t") || is_of(upload, "m"));
    if (kind != ENTRY_DRAFT_ERR && redirected != (kind == ENTRY_DRAFT_REDIRECTED))
        return false;
    if (area_of(to) == AREA_JOBS)
        return kind == ENTRY_DRAFT_REDIRECTED && is_of(upload, "m") &&
               strcmp(name, names_input(label).text) == 0 &&
               strcmp(ledger_path_of(to).text, names_folder("t", label->name).text) == 0;
    if (to != folder_of(AREA_OUT, upload->queue))
        return false;
    if (kind == ENTRY_DRAFT_REDIRECTED)
        return strcmp(name, "r") == 0 || may_lack_result_name(upload) ||
               (name[0] == upload->name[0] && strcmp(name + 1, ".r") == 0);
    return strcmp(name, names_outcome(label, kind == ENTRY_DRAFT_ERR).text) == 0 &&
           strncmp(name, upload->name, strnlen(upload->name, 100)) == 0;
}

/* A power cut may undo a hand-over, and the result may then go elsewhere. */
static void follow_chain(struct upload *upload, struct inode *to)
{
    static struct inode nowhere;
    REQUIRE(!upload->next || !upload->next->result, "%c is handed over twice", LETTER(upload));
    bool cancelled = upload->next && upload->next->cancelled;
    if (upload->next)
        *upload->next = (struct upload){
            .file = &nowhere, .queue = "", .name = "", .chained = true, .withdrawn = true};
    if (area_of(to) != AREA_JOBS)
        return;
    upload->next = upload->next ? upload->next : ledger_add(WAY_RENAME, NULL, "", "");
    *upload->next = (struct upload){.queue = strchr(upload->queue, '/') ? "t/x/y" : "t",
                                    .name = upload->name,
                                    .chained = true,
                                    .cancelled = cancelled,
                                    .synced = true};
    ledger_set_file(upload->next, upload->result);
}

static void check_publishing(struct inode *result, const struct inode *from, const char *name,
                             struct inode *to, const char *new_name)
{
    struct label label;
    enum entry_kind kind = names_parse(ledger_path_of(from).text, name, &label);
    bool failed = kind == ENTRY_DRAFT_ERR;
    REQUIRE(kind != ENTRY_FOREIGN && kind != ENTRY_INPUT, "the daemon publishes what is no draft");
    const struct inode *filed =
        folder_of(failed ? AREA_FAILED : AREA_DONE, ledger_path_of(from).text);
    const struct inode *input = disk_find(filed, names_input(&label).text);
    struct label shortened = label;
    shortened.shortened = true;
    input = input ? input : disk_find(filed, names_input(&shortened).text);
    if (!input && ledger.has_kept && result->upload && result->upload->expired)
        return; /* A cut has undone its publishing, whose sync had failed. */
    REQUIRE(input, "%s is published before its input is filed", name);

    struct upload *upload = input->upload;
    REQUIRE(is_right_place(upload, &label, kind, to, new_name),
            "the outcome of %c gets another's name", LETTER(upload));
    REQUIRE(!upload->result || upload->result == result, "%c gets a second outcome",
            LETTER(upload));
    REQUIRE(!upload->consumed_for_good, "the outcome of %c is published again", LETTER(upload));
    REQUIRE(disk_is_safe(result), "the outcome of %c is visible before it is durable",
            LETTER(upload));
    REQUIRE(upload->way == WAY_UNREADABLE && disk.kind == DISK_FSYNC_ONLY
                ? disk_names_are_safe(input)
                : disk_is_safe(input),
            "the outcome of %c is visible before its commit is durable", LETTER(upload));
    check_outcome(upload, result, failed);
    operators_check_record(&label);
    upload->id = label.id;
    upload->failed = failed;
    upload->result = result;
    result->upload = upload;
    follow_chain(upload, to);
    ledger.last_id = label.id > ledger.last_id ? label.id : ledger.last_id;
}

static void check_commit(const struct inode *file, const struct inode *jobs, const char *name,
                         bool failed)
{
    struct label label;
    REQUIRE(file->upload && file->upload->file == file &&
                names_parse("", name, &label) == ENTRY_INPUT,
            "the daemon files what is no input");
    const struct inode *draft = disk_find(jobs, names_draft(&label, failed).text);
    draft = draft ? draft : disk_find(jobs, names_redirected_draft(&label).text);
    REQUIRE(draft && disk_is_safe(draft), "%c is filed before its draft is durable",
            LETTER(file->upload));
}

void ledger_on_rename(struct inode *file, struct inode *from, const char *name, struct inode *to,
                      const char *new_name)
{
    enum area source = area_of(from), target = area_of(to);
    REQUIRE(target == AREA_WORK || !disk_find(to, new_name), "the daemon overwrites %s",
            disk_path(to, new_name));
    if (target != AREA_WORK)
        operators_on_change(ledger_path_of(from).text);
    REQUIRE(strcmp(ledger_path_of(from).text, ledger_path_of(to).text) == 0 ||
                (source == AREA_JOBS && target == AREA_JOBS),
            "a job moves to another queue's folder");
    if (!file->upload &&
        (strstr(name, config_marker(ledger.workflows)) || strstr(name, NAMES_HELD_MARKER)))
        REQUIRE(target != AREA_OUT && (source == AREA_JOBS || strstr(new_name, NAMES_HELD_MARKER)),
                "a marker is taken for a job");
    else if (source == AREA_IN && target == AREA_JOBS)
        check_claim(file->upload, new_name);
    else if (source == AREA_JOBS && (target == AREA_OUT || target == AREA_JOBS))
        check_publishing(file, from, name, to, new_name);
    else if (source == AREA_JOBS && (target == AREA_DONE || target == AREA_FAILED))
        check_commit(file, from, name, target == AREA_FAILED);
    else
        REQUIRE(source == target && (source == AREA_OUT || source == AREA_WORK),
                "the daemon moves %s, which is no step of a job", disk_path(from, name));
}

/* An empty file has none, nor has a result that is the input of the next queue. */
static bool is_letter(char byte)
{
    return byte >= 'A' && byte < 'a';
}

void ledger_on_answer(const char *head, uint64_t size)
{
    if (is_letter(head[2])) {
        ledger.uploads[head[2] - 'A'].answered = true;
        ledger.uploads[head[2] - 'A'].answered_at = story.now;
        ledger.uploads[head[2] - 'A'].result_size = size;
    }
}

uint64_t ledger_unwritten(const char *head)
{
    const char *queue = is_letter(head[2]) ? ledger.uploads[head[2] - 'A'].queue : "";
    uint64_t sum = 0;
    ledger_each (upload)
        if (queue[0] && upload->queue == queue && upload->answered && !upload->result &&
            !upload->disturbed)
            sum += upload->result_size;
    return sum;
}

void ledger_check_published(const struct delivery *delivery)
{
    const struct inode *result =
        disk_walk(names_join(SPOOL_PATH, deliver_outcome_path(delivery).text).text);
    /* The next queue syncs a hand-over, unless that takes both folders. */
    bool is_left_to_next = delivery->next[0] && disk.kind != DISK_FSYNC_ONLY;
    REQUIRE(delivery->step != STEP_DONE || is_left_to_next || !result || disk_is_safe(result),
            "a power cut could still hide the outcome of %s", delivery->label.name);
}

void ledger_check_recovered(void)
{
    ledger_each (upload)
        REQUIRE(!upload->chained || !ledger_is_claimed(upload) || disk.kind != DISK_FSYNC_ONLY ||
                    calls.failures > 0 || calls.dead || disk_names_are_safe(upload->file),
                "the hand-over of %c is taken up before it is durable", LETTER(upload));
}

/* A prompt stop */

void ledger_check_stop(void)
{
    ledger_each (upload)
        REQUIRE(!upload->answered || upload->result || upload->disturbed || calls.failures > 0,
                "%c was solved, and the stop has not published it", LETTER(upload));
}

/* Exactly once */

static void note_found(struct inode *folder, struct entry *entry)
{
    struct upload *upload = entry->inode->upload;
    if (!upload)
        return;
    entry->inode->folder = folder; /* A cut may have taken the name that it had last. */
    entry->inode->name = entry->name;
    if (entry->inode == upload->file) {
        REQUIRE(!upload->found, "%c is in two places", LETTER(upload));
        upload->found = true;
    }
}

static void find_files(void)
{
    ledger_each (upload)
        upload->found = false;
    for (enum area area = AREA_WORK; area-- > 0;)
        disk_each_file(folder_of(area, ""), note_found);
}

void ledger_check_cut(void)
{
    find_files();
    ledger_each (upload) {
        ledger.may_strand_markers = true;
        if (upload->expired)
            continue;
        upload->cancelled_by_id &= upload->found && area_of(upload->file->folder) == AREA_JOBS;
        upload->must_not_start &= upload->cancelled_by_id;
        REQUIRE(upload->found || upload->withdrawn || !upload->synced, "%c was synced, and is lost",
                LETTER(upload));
        REQUIRE(!upload->result || (upload->found && is_filed(upload)),
                "%c has had an outcome, and is no longer filed", LETTER(upload));
        REQUIRE(!upload->marker || !upload->found || area_of(upload->file->folder) == AREA_IN ||
                    area_of(upload->marker->folder) != AREA_IN,
                "%c has left in/, and its marker has not", LETTER(upload));
        if (area_of(upload->file->folder) == AREA_IN)
            upload->marker = NULL;
        upload->vouched = upload->is_as_cancelled = false;
        upload->withdrawn = !upload->found;
        upload->disturbed = true;
        upload->written_at = INT32_MIN;
        if (!upload->found)
            upload->file->folder = NULL;
    }
}

static bool is_owed(const struct upload *upload)
{
    return !upload->withdrawn && !strstr(upload->name, ".part");
}

static bool is_handed_over(const struct upload *upload)
{
    return upload->next && !upload->next->withdrawn;
}

bool ledger_is_done(const char *except)
{
    ledger_each (upload) {
        bool is_published = is_handed_over(upload) ||
                            (upload->result && area_of(upload->result->folder) != AREA_JOBS);
        if (is_owed(upload) && !is_published &&
            !(except && (is_of(upload, except) || upload->chained)))
            return false;
    }
    return true;
}

void ledger_check_expired(void)
{
    ledger_each (upload) {
        REQUIRE(upload->expired || area_of(upload->file->folder) != AREA_DONE,
                "the input of %c outlasts `keep`", LETTER(upload));
    }
}

static void refuse_leftover(struct inode *folder, struct entry *entry)
{
    REQUIRE(ledger.may_strand_markers && strstr(entry->name, NAMES_HELD_MARKER), "%s is left over",
            disk_path(folder, entry->name));
}

static void check_visible(struct inode *folder, struct entry *entry)
{
    REQUIRE(entry->inode->upload && entry->inode->links == 1, "%s is no job's one outcome",
            disk_path(folder, entry->name));
}

void ledger_check_end(void)
{
    find_files();
    disk_each_file(folder_of(AREA_JOBS, ""), refuse_leftover);
    disk_each_file(folder_of(AREA_OUT, ""), check_visible);
    ledger_each (upload) {
        if (!is_owed(upload))
            continue;
        REQUIRE(upload->result && (upload->expired || (upload->found && is_filed(upload))),
                "%c never ends", LETTER(upload));
        REQUIRE(upload->consumed || is_handed_over(upload) ||
                    area_of(upload->result->folder) == AREA_OUT,
                "the outcome of %c is lost", LETTER(upload));
        check_outcome(upload, upload->result, area_of(upload->file->folder) == AREA_FAILED);
    }
}
