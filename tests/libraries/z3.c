/* Z3: runs a script in SMT-LIB. Its timeouts take a thread. */
#include <spoold/plugin.h>

#include <z3.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    Z3_context context = Z3_mk_context(Z3_mk_config());
    spoold_printf(output, "%s", Z3_eval_smtlib2_string(context, input->data));
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "z3", .process = process);
