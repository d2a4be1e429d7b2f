/* Each command gets the arguments from its own name on, and returns the exit status. */
#ifndef SPOOLCTL_COMMANDS_H
#define SPOOLCTL_COMMANDS_H

int command_solve(int argc, char **argv);
int command_generate(int argc, char **argv);
int command_check(int argc, char **argv);
int command_solvers(int argc, char **argv);
int command_submit(int argc, char **argv);
int command_status(int argc, char **argv);
int command_retry(int argc, char **argv);
int command_pause(int argc, char **argv);
int command_resume(int argc, char **argv);
int command_cancel(int argc, char **argv);
int command_log(int argc, char **argv);

#endif
