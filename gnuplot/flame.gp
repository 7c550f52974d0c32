# A flame graph. Columns: from (%), to (%), depth, kind (0 none, 1 Ruby, 2 C), name.

graph = "flame"
table = "flame.txt"

# The picture is as high as its stacks need.
stats table using 3 nooutput
levels = exists("STATS_max") && STATS_max > 7 ? STATS_max + 1 : 8
if (!exists("width")) { width = 1200 }
if (!exists("height")) { height = int(levels * 19 + 130) }

here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "Flame graph: each frame stands on its caller"
set xlabel "Share of the time (%)"
set xrange [0:100]
set yrange [0:levels]
set lmargin 2
set rmargin 2
set border 1
unset ytics
unset grid

array colours[3] = [0xd0d4d9, 0xf6b06b, 0xa9cbea]
small = format eq "svg" ? "monospace,11" : "Monospace,8"
characters(percent) = int((width - 40) * percent / 100 / 6.7) - 1
fitted(name, room) = room < 3 ? "" : strlen(name) <= room ? name : "…".name[strlen(name) - room + 2:]

plot table using 1:3:1:($2 - ($2 - $1 > 0.3 ? 0.08 : 0)):3:($3 + 0.93):(colours[$4 + 1]) \
         with boxxyerror linecolor rgb variable notitle, \
     table using 1:($3 + 0.47):(fitted(strcol(5), characters($2 - $1))) \
         with labels left offset 0.3, 0 font small textcolor rgb ink notitle, \
     keyentry with boxes linecolor rgb colours[2] title "Ruby", \
     keyentry with boxes linecolor rgb colours[3] title "C"
