#include "operators.h"

#include "calls.h"
#include "configs.h"
#include "loop.h"
#include "spool/history_reader.h"
#include "story.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ALL (COUNT_OF(queues) - 1)

static const char *const queues[] = {"one", "", "t", "m", NULL};

static struct {
    bool paused[COUNT_OF(queues)];
    bool heard[COUNT_OF(queues)]; /* The running daemon has had an event since that pause. */
    bool awaited, still;          /* By `pause --wait`, */
    size_t awaited_queue;         /* for this one. */
    const struct inode *removed;  /* The last request that the daemon has. */
} state;

void operators_reset(void)
{
    memset(&state, 0, sizeof state);
}

static struct inode *control_folder(void)
{
    return disk_walk(SPOOL_PATH "/work/" REQUESTS_FOLDER);
}

static void commit(void)
{
    disk.event(control_folder(), "", FILE_TOUCHED);
    disk_syncfs();
    disk_fsync(control_folder());
    disk_fsync(control_folder()->folder);
}

static struct inode *add(const struct operator_request *request)
{
    struct file_name entry = requests_entry(request);
    if (disk_find(control_folder(), entry.text))
        return NULL;
    TELL("an operator asks for %s %s", entry.text, request->label.name);
    return disk_create(control_folder(), entry.text, S_IFREG | 0640);
}

static void set_pause(size_t which, bool paused)
{
    const struct operator_request request = {
        REQUEST_PAUSE, which == ALL,
        .label = names_label(0, which == ALL ? "" : queues[which], "")};
    if (paused == state.paused[which])
        return;
    if (paused) {
        ledger.has_paused = true;
        add(&request);
    } else {
        TELL("an operator removes %s", requests_entry(&request).text);
        disk_unlink(control_folder(), requests_entry(&request).text);
    }
    state.paused[which] = paused;
    state.heard[which] = false;
    if (which == state.awaited_queue)
        state.awaited = state.still = false;
    commit();
}

static bool has_wait(void)
{
    for (const struct entry *entry = control_folder()->entries; entry; entry = entry->next)
        if (entry->name[0] == 'w')
            return true;
    return false;
}

static void await_stillness(size_t which)
{
    set_pause(which, true);
    if (state.awaited || has_wait())
        return;
    add(&(struct operator_request){REQUEST_WAIT, which == ALL,
                                   .label = names_label(0, which == ALL ? "" : queues[which], "")});
    state.awaited = true;
    state.awaited_queue = which;
    commit();
}

static void cancel(struct upload *upload)
{
    const struct inode *file = upload->file;
    struct stat status = calls_status(file);
    struct operator_request request = {REQUEST_CANCEL, .label = ledger_label(upload)};
    if (upload->pieces_left > 0 || upload->withdrawn || !file->folder || request.label.shortened)
        return;
    if (file->folder == upload->folder)
        request.stamp = stamp_of(&status);
    else if (disk_is_in(file, disk_walk(SPOOL_PATH "/work/jobs")))
        request.label.id = strtoull(file->name, NULL, 10);
    else
        return;
    struct inode *link = add(&request);
    if (!link)
        return;
    disk_append_text(link, request.label.name, strlen(request.label.name), 0);
    disk_fsync(link);
    upload->cancelled = true;
    upload->is_as_cancelled = request.label.id == 0;
    upload->cancelled_by_id |= request.label.id != 0;
    state.awaited = state.still = ledger.untroubled = false;
    commit();
}

void operators_act(void)
{
    unsigned deed = choose(4);
    if (!control_folder() || !disk_names_are_safe(control_folder()->folder))
        return;
    if (deed == 0) {
        size_t which = choose(COUNT_OF(queues));
        set_pause(which, !state.paused[which]);
    } else if (deed == 1) {
        await_stillness(ALL - choose(COUNT_OF(queues)));
    } else if (ledger.count > 0) {
        cancel(&ledger.uploads[choose(ledger.count)]);
    }
}

void operators_finish(void)
{
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        set_pause(i, false);
}

/* The request ends if the daemon would not take the file: by its name, or for want of settings. */
bool operators_have_cancelled(const struct upload *upload)
{
    return upload->is_as_cancelled && !ledger.has_lacked_a_queue && !strstr(upload->name, ".part");
}

void operators_heard(void)
{
    memcpy(state.heard, state.paused, sizeof state.heard);
    for (unsigned i = 0; i < ledger.count; i++)
        ledger.uploads[i].must_not_start =
            ledger.uploads[i].cancelled_by_id || operators_have_cancelled(&ledger.uploads[i]);
}

static bool is_known_paused(const char *queue)
{
    for (size_t i = 0; i < ALL; i++)
        if (state.heard[i] && strcmp(queues[i], queue) == 0)
            return true;
    return state.heard[ALL];
}

bool operators_have_paused(const struct upload *upload)
{
    return is_known_paused(ledger_label(upload).queue) ||
           (!upload->queue[0] && (is_known_paused("one") || is_known_paused("t")));
}

void operators_check_idle(const struct snapshot *snapshot)
{
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++)
        REQUIRE(!queue->served || queue->paused == is_known_paused(queue->config->name),
                "the status is wrong about the pause of '%s'", queue->config->name);
    /* A file is cancelled only after the earlier jobs of its name, which a pause may hold; and in a
     * sub-folder, only once its queue has had its solver. */
    struct core_stats stats = core_stats(loop.core);
    for (const struct entry *entry = control_folder()->entries; entry; entry = entry->next)
        REQUIRE(entry->name[0] == 'p' || stats.blocked > 0 ||
                    (entry->name[0] == 'c' &&
                     (stats.claimed > 0 || loop.config->kind == CONFIG_BROKEN)),
                "the request %s is not carried out", entry->name);
}

void operators_on_start(const struct upload *upload, const char *solver)
{
    REQUIRE(!is_known_paused(ledger_label(upload).queue) &&
                (upload->queue[0] || !is_known_paused(solver)),
            "%c starts while its queue is paused", ledger_letter(upload));
    REQUIRE(!upload->must_not_start ||
                (!upload->cancelled_by_id && !operators_have_cancelled(upload)),
            "%c starts after it was cancelled", ledger_letter(upload));
}

void operators_on_change(const char *queue)
{
    bool cancels = false;
    for (unsigned i = 0; i < ledger.count; i++)
        cancels |= ledger.uploads[i].cancelled;
    const char *awaited = queues[state.awaited_queue];
    bool is_meant =
        !awaited || (strncmp(queue, awaited, strlen(awaited)) == 0 && (awaited[0] || !queue[0]));
    REQUIRE(!state.still || !is_meant || cancels,
            "a file of the queue '%s' moves after the spool was still", queue);
}

void operators_check_removed(void)
{
    REQUIRE(!state.removed || disk_names_are_safe(state.removed),
            "a power cut could bring back a request that is done");
}

void operators_on_unlink(const struct inode *request)
{
    const char *name = request->name;
    state.removed = request;
    REQUIRE(strncmp(name, "pause", strlen("pause")) != 0, "the daemon ends a pause");
    state.still |= state.awaited && name[0] == 'w';
}

void operators_check_record(const struct label *label)
{
    char start[32];
    snprintf(start, sizeof start, "\n%" PRIu64 "\t", label->id);
    const struct inode *history = disk_walk(SPOOL_PATH "/work/" HISTORY_FOLDER);
    const struct inode *folder = label->queue[0] ? disk_find(history, label->queue) : history;
    for (const struct entry *entry = folder ? folder->entries : NULL; entry; entry = entry->next)
        if (entry->inode->text &&
            memmem(entry->inode->text, disk_safe_size(entry->inode), start, strlen(start)))
            return;
    REQUIRE(ledger.has_kept, "the outcome of %s is visible before its record is durable",
            label->name);
}

static void see_record(void *context, const char *queue, const struct record *record)
{
    bool *shown = context;
    struct upload *upload = ledger.uploads;
    while (upload < ledger.uploads + ledger.count &&
           (upload->id != record->id || strcmp(ledger_label(upload).queue, queue) != 0))
        upload++;
    REQUIRE(upload < ledger.uploads + ledger.count,
            "the history tells of a job %" PRIu64 " that has had no outcome", record->id);
    REQUIRE(!shown[upload - ledger.uploads], "%c is in the history twice", ledger_letter(upload));
    ledger_check_record(upload, record);
    shown[upload - ledger.uploads] = true;
}

void operators_check_history(const struct spool *spool)
{
    bool shown[COUNT_OF(ledger.uploads)] = {0};
    struct history_reader *reader = history_reader_new(spool, (struct history_filter){0});
    REQUIRE(history_reader_poll(reader, see_record, shown) == 0, "the history cannot be read");
    history_reader_free(reader);
    for (unsigned i = 0; i < ledger.count; i++) {
        const struct upload *upload = &ledger.uploads[i];
        bool is_out = upload->result && !disk_is_in(upload->result, disk_walk(SPOOL_PATH "/work"));
        /* On btrfs a cut may leave the draft its old name too, until recovery has seen to it. */
        is_out = is_out && !(disk.left_two_names && core_stats(loop.core).claimed > 0);
        REQUIRE(shown[i] || !is_out || (ledger.has_kept && !upload->failed),
                "%c has had its outcome, and is not in the history", ledger_letter(upload));
    }
}
