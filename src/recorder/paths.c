#include "recorder/paths.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>

struct yp_path
yp_path_directory(const char *path)
{
    struct yp_path copy, directory;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(directory.text, sizeof directory.text, "%s", dirname(copy.text));
    return directory;
}

struct yp_path
yp_path_tagged(const char *path, const char *tag, int number)
{
    struct yp_path tagged;
    const char *dot = strrchr(path, '.');
    int stem = dot && strcmp(dot, ".dat") == 0 ? (int)(dot - path) : (int)strlen(path);
    if (snprintf(tagged.text, PATH_MAX, "%.*s-%s%d.dat", stem, path, tag, number) >= PATH_MAX)
        tagged.text[0] = '\0';
    return tagged;
}
