/* fontconfig: the family of the installed font that best matches a pattern. */
#include <spoold/plugin.h>

#include <fontconfig/fontconfig.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    FcPattern *pattern = FcNameParse((const FcChar8 *)input->data);
    FcConfigSubstitute(NULL, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcChar8 *family;
    FcPattern *font = FcFontMatch(NULL, pattern, &(FcResult){0});
    if (font && FcPatternGetString(font, FC_FAMILY, 0, &family) == FcResultMatch)
        spoold_printf(output, "%s", family);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "fonts", .process = process);
