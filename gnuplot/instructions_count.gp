# The instructions that ran most often. Columns: name, count, label.

graph = "instructions_count"
table = "instructions_count.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "Top instructions by count"
set xlabel "Executions"
set format x "%.1s%c"
colour = green
load here."include/bars.gp"
