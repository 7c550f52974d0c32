#include "output/export/export.h"

const struct yp_exporter *const yp_exporters[] = {
    &yp_folded_exporter, &yp_speedscope_exporter, &yp_callgrind_exporter,
    &yp_pprof_exporter,  &yp_chrome_exporter,     NULL,
};
