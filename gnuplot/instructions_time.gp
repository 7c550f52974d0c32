# The instructions that took the most time. Columns: name, milliseconds, label.

graph = "instructions_time"
table = "instructions_time.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "Top instructions by time"
set xlabel "Total time (ms), with the C functions that each one calls"
colour = blue
load here."include/bars.gp"
