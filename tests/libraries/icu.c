/* ICU: turns text of any script into ASCII. */
#include <spoold/plugin.h>

#include <unicode/ustring.h>
#include <unicode/utrans.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    enum { ROOM = 1024 };
    UChar text[ROOM];
    char ascii[ROOM];
    int32_t size = 0;
    UErrorCode error = U_ZERO_ERROR;
    u_strFromUTF8(text, ROOM, &size, input->data, (int32_t)input->size, &error);
    UTransliterator *rules =
        utrans_openU(u"Any-Latin; Latin-ASCII", -1, UTRANS_FORWARD, NULL, 0, NULL, &error);
    utrans_transUChars(rules, text, &size, ROOM, 0, &(int32_t){size}, &error);
    u_strToUTF8(ascii, ROOM, NULL, text, size, &error);
    if (U_FAILURE(error))
        return spoold_error(output, SPOOLD_NOWHERE, "%s", u_errorName(error));
    spoold_printf(output, "%s", ascii);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "icu", .process = process);
