/* poppler, through GLib: the text of a PDF. */
#include <spoold/plugin.h>

#include <poppler.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    GError *error = NULL;
    PopplerDocument *document =
        poppler_document_new_from_bytes(g_bytes_new_static(input->data, input->size), NULL, &error);
    if (!document)
        return spoold_error(output, SPOOLD_NOWHERE, "%s", error->message);
    for (int i = 0; i < poppler_document_get_n_pages(document); i++)
        spoold_printf(output, "%s\n",
                      poppler_page_get_text(poppler_document_get_page(document, i)));
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "poppler", .process = process);
