/* libxml2: the text of a document in any encoding, as UTF-8. */
#include <spoold/plugin.h>

#include <libxml/parser.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    xmlDoc *document = xmlReadMemory(input->data, (int)input->size, NULL, NULL, 0);
    if (!document)
        return spoold_error(output, SPOOLD_NOWHERE, "%s", xmlGetLastError()->message);
    spoold_printf(output, "%s", xmlNodeGetContent(xmlDocGetRootElement(document)));
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "xml", .process = process);
