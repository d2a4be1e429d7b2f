#include "people.h"

#include "calls.h"
#include "configs.h"
#include "core/job.h"
#include "core/queue.h"
#include "ledger.h"
#include "loop.h"
#include "spool/mark.h"
#include "story.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_PAUSE (LEAST_RESUME_WAIT - 100) /* ms */
#define TEN "0123456789"
#define FIFTY TEN TEN TEN TEN TEN

static const char *const queues[] = {"one", "", "t", "m"};
static const char *const deeper[] = {"one", "", "t/x/y", "m/x/y"};
static const char *const names[] = {"a", "b", "c",      "d",
                                    "e", "f", "g.part", FIFTY FIFTY FIFTY FIFTY "x"};

/* Those who sync what they did. */
static void sync_names(struct inode *from, struct inode *to)
{
    if (disk.kind == DISK_BTRFS || disk.kind == DISK_SYNCFS_ONLY) {
        disk_syncfs();
    } else {
        disk_fsync(from);
        disk_fsync(to);
    }
}

static void announce(const struct inode *file, enum file_event event)
{
    if (file->folder)
        disk.event(file->folder, file->name, event);
}

static void append(struct upload *upload, const char *bytes, bool announced)
{
    disk_append(upload->file, bytes, strlen(bytes));
    ledger_on_change(upload);
    if (announced)
        announce(upload->file, FILE_WRITTEN);
}

/* Its first piece says how its job goes, whose it is, and which upload it is. */
static void write_head(struct upload *upload)
{
    static const char behaviours[] = {IS_PLAIN, IS_PLAIN, IS_BAD, IS_LETHAL,
                                      IS_SLOW,  IS_BULKY, IS_HUGE};
    static const char owners[] = {FOR_ONE, FOR_BOTH, FOR_NEITHER, TIED, KILL_PROBE};
    unsigned choice = choose(COUNT_OF(behaviours) * COUNT_OF(owners));
    const char head[] = {behaviours[choice % COUNT_OF(behaviours)],
                         owners[choice / COUNT_OF(behaviours)], ledger_letter(upload), '\0'};
    TELL("    %c begins '%s'", ledger_letter(upload), head);
    append(upload, head, true);
}

static void write_whole(struct upload *upload)
{
    static const char zeros[DISK_HEAD];
    static const uint64_t paddings[] = {0, 0, 0, 0, 0, 0, INPUT_LIMIT - 4, INPUT_LIMIT};
    write_head(upload);
    append(upload, (const char[]){choose(8) == 7 ? '-' : END_MARK, '\0'}, false);
    disk_append(upload->file, zeros, paddings[choose(COUNT_OF(paddings))]);
}

static void close_file(struct upload *upload)
{
    if (!upload->open)
        return;
    upload->file->writers--;
    upload->open = false;
    announce(upload->file, FILE_CLOSED);
}

static void open_file(struct upload *upload)
{
    upload->file->writers += !upload->open;
    upload->file->lease_broken |= upload->file->leases > 0;
    upload->open = true;
}

/* A writer's open() waits while the daemon has a lease. */
static bool go_on_writing(struct upload *upload)
{
    open_file(upload);
    if (upload->file->leases > 0)
        return false;
    TELL("%c is written to; pieces left: %u", ledger_letter(upload), upload->pieces_left - 1);
    if (upload->file->content.size == 0)
        write_head(upload);
    else
        append(upload, (const char[]){upload->pieces_left > 1 ? '+' : END_MARK, '\0'}, true);
    if ((--upload->pieces_left == 0 && choose(4) < 3) || upload->way != WAY_SLOW)
        close_file(upload);
    if (upload->pieces_left == 0 && upload->control[0]) {
        disk_unlink(upload->folder, upload->control);
        upload->control[0] = '\0';
    }
    return true;
}

/* By rename, over any earlier one. */
static void put_marker(struct upload *upload, bool right)
{
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s%s", upload->name, config_marker(ledger.workflows));
    right |= ledger.workflows == WORKFLOWS_PLAIN;
    TELL("%c gets a %s marker", ledger_letter(upload), right ? "right" : "wrong");
    struct content text = ledger_digest(upload->file);
    if (!right || !S_ISREG(upload->file->mode))
        memset(text.head, right || choose(2) ? '0' : '?', 8);
    disk_append(disk_create(disk.outside, "marker", S_IFREG | 0640), text.head, text.size);
    disk_rename(disk.outside, "marker", upload->folder, name);
    upload->vouched = right;
}

static void start_in_place(struct upload *upload)
{
    if (upload->way == WAY_DOWNLOAD) {
        snprintf(upload->control, sizeof upload->control, "%.1s.aria2", upload->name);
        disk_create(upload->folder, upload->control, S_IFREG | 0640);
    }
    ledger_set_file(upload, disk_create(upload->folder, upload->name, S_IFREG | 0640));
    upload->pieces_left = 2 + choose(3);
    open_file(upload);
    if (choose(2))
        go_on_writing(upload);
    else if (upload->way != WAY_SLOW)
        close_file(upload);
}

static void start_outside(struct upload *upload)
{
    const char name[] = {ledger_letter(upload), '\0'};
    mode_t mode = upload->way == WAY_SYMLINK      ? S_IFLNK | 0777
                  : upload->way == WAY_UNREADABLE ? S_IFREG
                                                  : S_IFREG | 0640;
    ledger_set_file(upload, disk_create(disk.outside, name, mode));
    if (upload->way != WAY_EMPTY && upload->way != WAY_SYMLINK)
        write_whole(upload);
    if (upload->way == WAY_SUBMIT) {
        struct stat status = calls_status(upload->file);
        int folder = calls_open_freely(disk.outside);
        mark_set(folder, name, &status);
        calls_close_freely(folder);
        disk_fsync(upload->file);
    }

    if (ledger_needs_marker(upload) && choose(2))
        put_marker(upload, true);

    struct inode *replaced = disk_find(upload->folder, upload->name);
    if (replaced)
        replaced->upload->withdrawn = true;
    if (upload->way == WAY_LINK)
        disk_link(upload->file, upload->folder, upload->name);
    else
        disk_rename(disk.outside, name, upload->folder, upload->name);
    if (upload->way == WAY_SUBMIT) {
        sync_names(disk.outside, upload->folder);
        /* It relies on the daemon to have synced the folder, if nothing kept it from that. */
        upload->synced = disk_names_are_safe(upload->file) ||
                         (ledger.starts == 1 && calls.failures == 0 && !ledger.running);
    }
}

/* A producer makes its sub-folders, and the daemon the rest. */
static struct inode *enter(const char *queue)
{
    struct inode *folder = disk_walk(SPOOL_PATH "/in");
    struct path path = names_join("", queue);
    for (char *rest = path.text, *name; folder && (name = strtok_r(rest, "/", &rest));) {
        if (name != path.text && !disk_find(folder, name)) {
            disk_create(folder, name, S_IFDIR | 02770);
            sync_names(folder, folder);
        }
        folder = disk_find(folder, name);
    }
    return folder;
}

static void start_upload(enum way way, const char *queue, const char *name)
{
    static const char *const ways[WAY_COUNT] = {
        "by rename",        "by submit",          "as a hard link",
        "empty, by rename", "as a symbolic link", "as an unreadable file",
        "slowly, in place", "in pieces",          "as a download"};
    struct inode *folder = enter(queue);
    struct inode *there = disk_find(folder, name);
    /* Without a wait, or without leases and events, no writer is safe. */
    bool is_safe = way < WAY_SLOW || ledger.waits || (way == WAY_SLOW && calls.has_leases);
    bool may_replace = way == WAY_RENAME && there && there->upload && !there->upload->pieces_left;
    /* A marker could not tell these from one another; nor a plain one a file from its start. */
    if (ledger_needs_marker(&(struct upload){.queue = queue}) &&
        (there || way == WAY_EMPTY || (way >= WAY_SLOW && ledger.workflows == WORKFLOWS_PLAIN)))
        return;
    if (!folder || !is_safe || (there && !may_replace) || ledger.count >= MAX_UPLOADS ||
        (way == WAY_DOWNLOAD && name[1]))
        return;
    struct upload *upload = ledger_add(way, folder, queue, name);
    TELL("%c arrives %s: %s", ledger_letter(upload), ways[way], disk_path(folder, name));
    if (way >= WAY_SLOW)
        start_in_place(upload);
    else
        start_outside(upload);
}

static const char *place_at(size_t index)
{
    return ledger.workflows && choose(2) ? deeper[index] : queues[index];
}

static void arrive(void)
{
    unsigned place = choose(COUNT_OF(queues) * COUNT_OF(names));
    const char *queue = place_at(place % COUNT_OF(queues));
    const char *name = names[place / COUNT_OF(queues)];
    bool is_cut = story.is_varied && strlen(name) > NAMES_LIMIT && choose(2);
    start_upload(choose(WAY_COUNT), queue, name + is_cut); /* To the longest that is taken. */
}

static void flood(void)
{
    const char *queue = place_at(choose(COUNT_OF(queues)));
    enum way way = choose(2) ? WAY_SUBMIT : WAY_RENAME;
    for (size_t i = 0; i < 6; i++)
        start_upload(way, queue, names[i]);
}

static bool lacks_marker(const struct upload *upload)
{
    /* With a name that is refused, the file is not read, so any marker would vouch for it. */
    bool too_early = upload->pieces_left > 0 && upload->name[1];
    return ledger_needs_marker(upload) && ledger_is_waiting(upload) && !upload->vouched &&
           !too_early;
}

/* Through another link or an old descriptor. In the instant between the daemon's last look at a
 * file and its commit, no daemon could notice. */
static void amend(struct upload *upload)
{
    if (upload->pieces_left > 0) {
        go_on_writing(upload);
    } else if (upload->open) {
        if (ledger_may_amend(upload) && upload->file->leases == 0) {
            TELL("%c is appended to", ledger_letter(upload));
            append(upload, "+", upload->way != WAY_LINK);
        }
        close_file(upload);
    } else if (S_ISREG(upload->file->mode) && upload->file->content.size > 0) {
        TELL("%c is opened again", ledger_letter(upload));
        upload->disturbed = true;
        open_file(upload);
        upload->changed_in = ledger.running;
    }
}

static void set_usable(struct inode *folder, bool usable)
{
    if (!folder || usable == ((folder->mode & S_IRUSR) != 0))
        return;
    TELL("%s is made %s", disk_path(folder->folder, folder->name),
         usable ? "readable" : "unreadable");
    folder->mode ^= S_IRUSR;
    announce(folder, FILE_TOUCHED);
}

static void change_mode(struct upload *upload)
{
    if (strchr(upload->queue, '/') && upload->folder->folder && choose(2)) {
        set_usable(upload->folder, !(upload->folder->mode & S_IRUSR));
        return;
    }
    if (!S_ISREG(upload->file->mode) || !ledger_is_waiting(upload))
        return;
    TELL("%c is made readable", ledger_letter(upload));
    upload->file->mode |= 0640;
    upload->file->changed = wall_clock() + 1;
    upload->disturbed = true;
    upload->is_as_cancelled = false;
    announce(upload->file, FILE_TOUCHED);
}

/* An administrator's mistake. The daemon must get over it if the job has yet to be read. */
static void remove_input(struct upload *upload)
{
    struct label label = ledger_label(upload);
    const struct queue *home = queue_find(loop.core, label.queue);
    const struct job *job = home ? job_first_named(home, label.name) : NULL;
    if (ledger.starts > 1 || !job || job->id != strtoull(upload->file->name, NULL, 10) ||
        (job->state > JOB_READY && job->state != JOB_POSTPONED) || loop_has_batches() ||
        (job->attempt && job->attempt->delivery.label.id))
        return;
    TELL("%c is removed from work/jobs/", ledger_letter(upload));
    struct inode *jobs = upload->file->folder;
    disk_unlink(jobs, upload->file->name);
    sync_names(jobs, jobs);
    upload->withdrawn = ledger.may_strand_markers = true;
    calls.failures++;
}

static void withdraw(struct upload *upload)
{
    if (story.is_varied && loop.core && ledger_is_claimed(upload))
        remove_input(upload);
    if (!ledger_is_waiting(upload) || upload->pieces_left > 0)
        return;
    TELL("%c is withdrawn", ledger_letter(upload));
    disk_unlink(upload->folder, upload->name);
    upload->withdrawn = ledger.may_strand_markers = true;
}

static void consume(struct upload *upload)
{
    struct inode *result = upload->result, *out = result ? result->folder : NULL;
    if (!out || !disk_is_in(out, disk_walk(SPOOL_PATH "/out")))
        return;
    unsigned care = choose(3);
    TELL("a consumer %s %s", care == 2 ? "syncs the folder of" : "takes",
         disk_path(out, result->name));
    if (care == 2) {
        disk_fsync(out);
        return;
    }
    disk_unlink(out, result->name);
    upload->consumed = true;
    if (care == 0) {
        sync_names(out, out);
        upload->consumed_for_good = disk_names_are_safe(out) && !disk.left_two_names;
    }
}

/* Makes or removes an empty sub-folder, or changes what the daemon may do in one. */
static void tend_folder(void)
{
    static const char *const parents[] = {"m", "t", "one", "m/x", "t/x"};
    static const char *const children[] = {"z", "0123456789012345.z", "z.part", "x", "y"};
    struct inode *parent =
        disk_walk(names_join(SPOOL_PATH "/in", parents[choose(COUNT_OF(parents))]).text);
    const char *name = children[choose(COUNT_OF(children))];
    struct inode *folder = disk_find(parent, name);
    bool has_uploads = name[0] == 'x' || name[0] == 'y';
    unsigned deed = choose(3);
    if (parent && has_uploads && !folder)
        announce(parent, FILE_TOUCHED);
    if (!parent || (has_uploads && !folder))
        return;
    TELL("somebody is at the folder %s", disk_path(parent, name));
    if (!folder) {
        disk_create(parent, name, S_IFDIR | 02770);
    } else if (deed == 0) {
        set_usable(folder, !(folder->mode & S_IRUSR));
    } else if (deed == 1) {
        folder->mode ^= S_IWUSR;
        announce(folder, FILE_TOUCHED);
    } else if (!has_uploads) {
        disk_unlink(parent, name);
    }
}

void people_act(bool amid_calls)
{
    unsigned deed = choose(story.is_varied ? 10 : 8);
    struct upload *upload =
        deed >= 3 && deed < 8 && ledger.count > 0 ? &ledger.uploads[choose(ledger.count)] : NULL;
    if (deed == 2)
        flood();
    else if (deed >= 8)
        tend_folder();
    else if (!upload)
        arrive();
    else if (upload->chained || deed == 5)
        consume(upload);
    else if (deed == 4 && lacks_marker(upload))
        put_marker(upload,
                   upload->pieces_left == 0 && upload->file->content.size > 0 && choose(4) < 3);
    else if (deed <= 4)
        amend(upload);
    else if (deed == 6)
        change_mode(upload);
    else if (!amid_calls) /* A rename goes by name, and would take a file made in its place. */
        withdraw(upload);
}

/* A lease protects an open file for any time, and a control file a download. */
static int64_t next_due(const struct upload *upload)
{
    bool is_hurried = upload->way == WAY_RESUMING || !calls.has_leases ||
                      (upload->way == WAY_DOWNLOAD && ledger.events_are_unreliable);
    return upload->pieces_left > 0 && is_hurried ? upload->written_at + LONGEST_PAUSE : CORE_NEVER;
}

void people_wait(int64_t until)
{
    for (;;) {
        struct upload *first = NULL;
        ledger_each (upload)
            if (next_due(upload) <= until && (!first || next_due(upload) < next_due(first)))
                first = upload;
        if (!first)
            break;
        story.now = next_due(first) > story.now ? next_due(first) : story.now;
        REQUIRE(go_on_writing(first), "the daemon keeps a lease, and a writer waits for it");
    }
    story.now = until;
}

static void mend_folders(struct inode *folder)
{
    if (!folder || !S_ISDIR(folder->mode))
        return;
    if (!(folder->mode & S_IWUSR))
        announce(folder, FILE_TOUCHED);
    folder->mode |= S_IWUSR;
    set_usable(folder, true);
    for (struct entry *entry = folder->entries; entry; entry = entry->next)
        mend_folders(entry->inode);
}

void people_finish(void)
{
    mend_folders(disk_walk(SPOOL_PATH "/in"));
    ledger_each (upload) {
        while (upload->pieces_left > 0)
            REQUIRE(go_on_writing(upload), "the daemon keeps a lease, and a writer waits for it");
        close_file(upload);
        if (lacks_marker(upload))
            put_marker(upload, true);
    }
}

static void remove_control_file(struct inode *folder, struct entry *entry)
{
    if (strstr(entry->name, ".aria2"))
        disk_unlink(folder, entry->name);
}

void people_lose_power(void)
{
    ledger_each (upload) {
        upload->pieces_left = 0;
        upload->open = false;
        upload->control[0] = '\0';
    }
    disk_each_file(disk_walk(SPOOL_PATH "/in"), remove_control_file);
}
